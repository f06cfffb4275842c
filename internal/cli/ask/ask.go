// Package ask is the terminal's one permission dialog: what it offers, and what a person's words mean to it.
package ask

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Glance is how long a request is on the screen before keys can answer it. Those that come sooner were meant for something else.
const Glance = 500 * time.Millisecond

// Why words are no answer.
var (
	ErrNotOffered   = errors.New("the agent does not offer that answer")
	ErrIsQuestion   = errors.New("a question takes a number, or /answer")
	ErrIsPermission = errors.New("a permission takes /allow or /deny")
	ErrNotAnAnswer  = errors.New("that is no answer")
)

// Dialog puts one request to a person, and if it has questions, one after the other.
// Its methods return the response once that is complete. Its SessionID is left to the caller.
type Dialog struct {
	messages.PendingPermission
	answers []string
}

// Question is the one to answer now. A permission has none.
func (d *Dialog) Question() *messages.Question {
	if len(d.Request.Questions) == 0 {
		return nil
	}
	return &d.Request.Questions[len(d.answers)]
}

// Step names what is to be answered now: a permission, or one question of several.
func (d *Dialog) Step() string { return d.PermissionID + "/" + strconv.Itoa(len(d.answers)) }

// Choices says what may be typed, in short. A question that takes only words has none.
func (d *Dialog) Choices() string {
	switch question := d.Question(); {
	case question != nil && len(question.Options) == 0:
		return ""
	case question != nil && question.MultiSelect:
		return "Numbers"
	case question != nil:
		return "A number"
	case slices.ContainsFunc(Offers(d.Request), Offer.IsNumbered):
		return "A letter or number in brackets"
	case d.option("allow_always") != "":
		return "[y]es, [a]lways, [n]o"
	}
	return "[y]es, [n]o"
}

// Pick takes one of the Choices. Other words are [ErrNotAnAnswer].
func (d *Dialog) Pick(typed string) (*messages.RespondPermission, error) {
	typed = strings.ToLower(typed)
	switch isQuestion := d.Question() != nil; {
	case isQuestion && typed != "" && strings.Trim(typed, "0123456789, ") == "":
		return d.Answer(typed)
	case isQuestion:
	case typed == "y" || typed == "yes":
		return d.Allow(false)
	case typed == "a" || typed == "always":
		return d.Allow(true)
	case typed == "n" || typed == "no":
		return d.Deny(), nil
	default:
		for _, offer := range Offers(d.Request) {
			if offer.Key == typed {
				return d.respond(offer.OptionID, nil), nil
			}
		}
	}
	return nil, ErrNotAnAnswer
}

// Allow says yes to a permission, and with always lets the agent remember that.
func (d *Dialog) Allow(always bool) (*messages.RespondPermission, error) {
	switch option := d.Yes(always); {
	case d.Question() != nil:
		return nil, ErrIsQuestion
	case option == "":
		return nil, ErrNotOffered
	default:
		return d.respond(option, nil), nil
	}
}

// Deny says no. Where the agent offers no such option, it cancels the request.
func (d *Dialog) Deny() *messages.RespondPermission {
	return d.respond(d.option("reject_once", "reject_always"), nil)
}

// Answer takes the numbers of choices, a choice's label, or the person's own words.
func (d *Dialog) Answer(typed string) (*messages.RespondPermission, error) {
	if d.Question() == nil {
		return nil, ErrIsPermission
	}
	d.answers = append(d.answers, typed)
	if len(d.answers) < len(d.Request.Questions) {
		return nil, nil
	}
	answers := map[string]string{}
	for i, question := range d.Request.Questions {
		answers[question.Question] = answerTo(question, d.answers[i])
	}
	d.answers = nil // if the response is refused, the dialog begins anew
	return d.respond(d.Yes(false), answers), nil
}

// Yes is the id of the option that allows, or "" if the agent offers none.
func (d *Dialog) Yes(always bool) string {
	if always {
		return d.option("allow_always")
	}
	return d.option("allow_once", "allow_always")
}

func (d *Dialog) respond(optionID string, answers map[string]string) *messages.RespondPermission {
	return &messages.RespondPermission{PermissionID: d.PermissionID, OptionID: optionID, Answers: answers}
}

// option finds the id of the first of some kinds that the request offers, or "".
func (d *Dialog) option(kinds ...string) string {
	for _, kind := range kinds {
		for _, offered := range d.Request.Options {
			if offered.Kind == kind {
				return offered.OptionID
			}
		}
	}
	return ""
}

// Offer is an option of a permission, with what to type for it.
type Offer struct {
	messages.PermissionOption
	Key string
}

// IsNumbered reports whether the option is beyond those that yes, always and no stand for.
func (o Offer) IsNumbered() bool { return o.Key[0] <= '9' }

// Offers lists all the options of a permission.
func Offers(req messages.PermissionRequest) (offers []Offer) {
	d := Dialog{PendingPermission: messages.PendingPermission{Request: req}}
	letters := map[string]string{d.Yes(false): "y", d.Yes(true): "a", d.Deny().OptionID: "n"}
	for i, option := range req.Options {
		offers = append(offers, Offer{option, cmp.Or(letters[option.OptionID], strconv.Itoa(i+1))})
	}
	return offers
}

// Subject says what a request is about.
func Subject(req messages.PermissionRequest) string {
	if len(req.Questions) > 0 {
		return req.Questions[0].Question
	}
	return cmp.Or(req.ToolCall.Title, req.ToolCall.Kind, "a tool")
}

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
