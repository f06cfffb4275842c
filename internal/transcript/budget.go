package transcript

var budgetReaders = readerTable{}
