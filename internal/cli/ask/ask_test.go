package ask

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func dialog(questions ...messages.Question) *Dialog {
	options := []messages.PermissionOption{{OptionID: "yes", Kind: "allow_once"}, {OptionID: "no", Kind: "reject_once"}}
	return &Dialog{PendingPermission: messages.PendingPermission{PermissionID: "p", Request: messages.PermissionRequest{Options: options, Questions: questions}}}
}

func TestOnlyWhatIsOfferedAnswersAPermission(t *testing.T) {
	for typed, want := range map[string]any{"y": "yes", "YES": "yes", "n": "no", "a": ErrNotOffered, "": ErrNotAnAnswer, "yes please": ErrNotAnAnswer, "1": ErrNotAnAnswer} {
		if response, err := dialog().Pick(typed); err != nil {
			assert.Equal(t, want, err, typed)
		} else {
			assert.Equal(t, want, response.OptionID, typed)
		}
	}
}

func TestQuestionsAreAnsweredInTurn(t *testing.T) {
	choices := []messages.Choice{{Label: "Red"}, {Label: "Blue"}}
	d := dialog(messages.Question{Question: "One?", Options: choices}, messages.Question{Question: "Many?", Options: choices, MultiSelect: true})
	_, err := d.Pick("y")
	require.ErrorIs(t, err, ErrNotAnAnswer)
	response, err := d.Answer("green")
	require.NoError(t, err)
	require.Nil(t, response)
	assert.Equal(t, "Numbers", d.Choices())
	assert.Empty(t, dialog(messages.Question{Question: "Name?"}).Choices())
	response, err = d.Pick("2, 1")
	require.NoError(t, err)
	assert.Equal(t, &messages.RespondPermission{PermissionID: "p", OptionID: "yes", Answers: map[string]string{"One?": "green", "Many?": "Blue, Red"}}, response)
}

func TestAnOptionBeyondYesAlwaysAndNoHasANumber(t *testing.T) {
	d := dialog()
	d.Request.Options = append(d.Request.Options, messages.PermissionOption{OptionID: "never", Kind: "reject_always"})
	response, err := d.Pick("3")
	require.NoError(t, err)
	assert.Equal(t, "never", response.OptionID)
}
