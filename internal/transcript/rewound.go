package transcript

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Rewound marks the end of a branch that the conversation has left.
type Rewound record.Rewound

func readRewound(p record.Rewound) Meaning {
	return Meaning{Fact: Rewound(p), Breaks: true, Remark: Remark{Line: Rewound(p).words()}}
}

// Row is the mark.
func (r Rewound) Row() messages.Row {
	return messages.Row{Kind: messages.RowNotice, Topic: record.KindRewound, Text: r.words()}
}

func (r Rewound) words() string {
	turns := "the turn above was"
	if r.Prompts > 1 {
		turns = fmt.Sprintf("the %d turns from there were", r.Prompts)
	}
	return fmt.Sprintf("Rewound to before “%s”: %s abandoned", r.Prompt, turns)
}
