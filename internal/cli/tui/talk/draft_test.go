package talk

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/composer"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestPromptsComeBackInTheOrderInWhichTheyWereSent(t *testing.T) {
	withFile := func(words string) []messages.Block {
		return append(messages.Text(words), messages.Block{Type: "image", Name: words})
	}
	c := draft{composer: composer.New(composer.Options{})}
	c.composer.Set("typed")
	c.giveBack(withFile("first"), 1)
	c.giveBack(withFile("third"), 3)
	c.giveBack(messages.Text("second"), 2)
	assert.Equal(t, "first\nsecond\nthird\ntyped", c.composer.Text())
	assert.Equal(t, []messages.Block{withFile("first")[1], withFile("third")[1]}, c.attachments)

	c.composer.Set("first\nsecond\nthird, reworded")
	c.giveBack(messages.Text("fourth"), 4)
	assert.Equal(t, "fourth\nfirst\nsecond\nthird, reworded", c.composer.Text(), "what was changed counts as typed")
	assert.Len(t, c.attachments, 2)
}
