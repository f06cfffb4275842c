package fleet

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAPatchOfSeveralPartsComesWholeFromAnotherHost(t *testing.T) {
	t.Parallel()
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	there := rig.NewRepository(t, b.Work)
	b.Dial().Named("fix")
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	there.Write("picture", string(noise))
	a.lists("b/fix")

	here := rig.NewRepository(t, a.Work)
	here.Write(".git/patch", a.OK("diff", "b/fix"))
	here.Git("apply", ".git/patch")
	assert.Equal(t, there.Git("hash-object", "picture"), here.Git("hash-object", "picture"))
}
