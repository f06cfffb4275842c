package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestHelpBeginsWithTenCommands(t *testing.T) {
	first := regexp.MustCompile(`(?m)^.*:\n(  [a-z]+  .*\n)+`).FindString(rig.Demo(t).OK("--help"))
	assert.Regexp(t, `^Start here:\n  demo .*\n  new .*\n  attach .*\n(.+\n){7}$`, first)
}
