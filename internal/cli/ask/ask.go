// Package ask reads a permission request, and what a person types in answer to it.
package ask

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Option finds the id of the first of some kinds that a request offers, or "".
func Option(req messages.PermissionRequest, kinds ...string) string {
	for _, kind := range kinds {
		for _, offered := range req.Options {
			if offered.Kind == kind {
				return offered.OptionID
			}
		}
	}
	return ""
}

// Denial is the option that says no. Where there is none it is "", which cancels.
func Denial(req messages.PermissionRequest) string {
	return Option(req, "reject_once", "reject_always")
}

// Allows reports whether an option says yes.
func Allows(req messages.PermissionRequest, optionID string) bool {
	return slices.ContainsFunc(req.Options, func(o messages.PermissionOption) bool {
		return o.OptionID == optionID && strings.HasPrefix(o.Kind, "allow")
	})
}

// Subject says what a request is about.
func Subject(req messages.PermissionRequest) string {
	if len(req.Questions) > 0 {
		return req.Questions[0].Question
	}
	return cmp.Or(req.ToolCall.Title, req.ToolCall.Kind, "a tool")
}

// answerTo reads an answer: the numbers of choices, a choice's label, or the person's own words.
func answerTo(question messages.Question, typed string) string {
	for _, choice := range question.Options {
		if strings.EqualFold(choice.Label, typed) {
			return choice.Label
		}
	}
	var labels []string
	for word := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > len(question.Options) {
			return typed
		}
		labels = append(labels, question.Options[n-1].Label)
	}
	if len(labels) == 0 || len(labels) > 1 && !question.MultiSelect {
		return typed
	}
	return strings.Join(labels, ", ")
}

// Answers pairs questions with what was typed for each.
func Answers(questions []messages.Question, typed []string) map[string]string {
	answers := map[string]string{}
	for i, question := range questions {
		answers[question.Question] = answerTo(question, typed[i])
	}
	return answers
}
