package record

var spendKinds = []Kind{}
