package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

// raw lists a row's texts as they came, before any was unwrapped or parsed.
func (e *entry) raw() []string {
	switch {
	case e.message != nil:
		return []string{e.message.Text}
	case e.call != nil:
		return e.call.raw()
	}
	return []string{e.text.String()}
}

// raw lists a call's input, and then all that came back.
func (c *call) raw() (texts []string) {
	if input := string(c.RawInput); input != "{}" {
		texts = append(texts, input)
	}
	for _, block := range transcript.Blocks(c.Content) {
		// A diff follows from the input, if there is one.
		if jsonx.Lenient[string](jsonx.Fields(block)["type"]) != "diff" || c.RawInput == nil {
			texts = append(texts, transcript.BlockText(transcript.Unwrapped(block)))
		}
	}
	output := string(c.rawOutput)
	if output != "" && output[0] == '"' {
		output = jsonx.Lenient[string](c.rawOutput)
	}
	if len(texts) == 0 || texts[len(texts)-1] != output {
		texts = append(texts, output)
	}
	return texts
}
