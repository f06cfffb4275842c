package transcript

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

var landReaders = readerTable{
	record.KindLanded: reading(func(p record.Landed) Meaning {
		return Meaning{Remark: notice(landedWords("Landed", "Nothing", p), landedWords("landed", "nothing", p))}
	}),
	record.KindLandFailed: reading(func(p record.LandFailed) Meaning {
		return Meaning{Remark: warning("Not landed: "+p.Text, "not landed: "+p.Text)}
	}),
}

// Landed is the line that tells of a land.
func Landed(p record.Landed) string { return landedWords("landed", "nothing", p) }

func landedWords(landed, nothing string, p record.Landed) string {
	files, caveat := "files", ""
	switch p.Files {
	case 0:
		return fmt.Sprintf("%s to land: %s has it all", nothing, p.Base)
	case 1:
		files = "file"
	}
	if p.Unsigned {
		caveat = "; unsigned, since git could not sign"
	}
	return fmt.Sprintf("%s %d %s on %s, now at %.10s%s", landed, p.Files, files, p.Base, p.Commit, caveat)
}
