package transcript

var spendReaders = readerTable{}
