package alert

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALeadIsNotDoneWhileAResultIsDue(t *testing.T) {
	w := newWorld(t)
	lead, helper := w.chat("lead"), w.chat("helper").look(true)
	lead.begin()
	helper.Row.LeadID, helper.Row.ResultDue = lead.Row.SessionID, true
	helper.begin()
	lead.end(completed)
	helper.end(completed)
	assert.Empty(t, w.sent())

	helper.Row.ResultDue = false
	helper.show()
	lead.begin().end(completed)
	assert.Len(t, w.sent(), 1, "for the turn that the result has opened")

	helper.Row.ResultDue = true
	helper.begin()
	lead.begin().end(completed)
	assert.Empty(t, w.sent())
	w.tracker.Forget(helper.Row.SessionID, w.now)
	assert.Len(t, w.sent(), 1, "no result will come")
}
