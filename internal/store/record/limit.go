package record

var limitKinds = []Kind{}
