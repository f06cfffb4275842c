package mail

// Booked is the ledger's word to a chat on how much of its spend is on disk.
type Booked struct{ Quiet }
