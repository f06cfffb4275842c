package record

var budgetKinds = []Kind{}
