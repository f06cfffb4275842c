package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTidyingReachesAnotherHostOnlyWhenToldTo(t *testing.T) {
	near, far := pair(t)
	far.Dial().Named("x")
	far.Dial().Named("y")
	near.Dial().Named("own")
	x, y := far.name+"/x", far.name+"/y"
	near.lists("own", x, y)

	near.OK("session", "set", x, "--tag", "kept")
	near.OK("archive", x)
	near.lists("own", y)
	assert.Regexp(t, "^"+x+"\t.*\n$", near.OK("ls", "--archived", "--tag", "kept"))

	here := near.Run("prune", "--older-than", "0s", "--dry-run")
	assert.Regexp(t, "^own\t.*\n$", here.Stdout)
	assert.Contains(t, here.Stderr, "2 old chats on other hosts")
	assert.Equal(t, "deleted own\ndeleted "+y+"\n", near.OK("rm", near.name+"/own", y))
	assert.Equal(t, "deleted "+x+"\n", near.OK("prune", "--older-than", "0s", "--host", far.name))
	assert.Equal(t, messages.CodeNotFound, far.Dial().Refused(messages.GetInfo{SessionID: "x"}).Code)
}
