package transcript

import "github.com/acpmux-actors/acpmux-actors/internal/store/record"

var spendReaders = readerTable{record.KindSpent: passOver}
