package transcript

var limitReaders = readerTable{}
