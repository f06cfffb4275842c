package tui

import (
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
)

func TestKeysKeepTheirMeaningInTheKittyProtocol(t *testing.T) {
	for want, key := range map[string]tea.KeyPressMsg{
		"esc":    {Code: '[', Mod: tea.ModCtrl},
		"enter":  {Code: 'm', Mod: tea.ModCtrl | tea.ModNumLock},
		"ctrl+c": {Code: 'с', BaseCode: 'c', Mod: tea.ModCtrl},
		"ctrl+x": {Code: 'x', BaseCode: 'b', Mod: tea.ModCtrl},
		"ж":      {Code: 'ж', Text: "ж"},
	} {
		assert.Equal(t, want, usual(key).String())
	}
}
