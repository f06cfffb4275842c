package composer

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edit runs a script as the editor, whose file is $2, and returns what stays in the temporary folder.
func edit(t *testing.T, c *Composer, script string) (litter []os.DirEntry) {
	t.Helper()
	program, temp := filepath.Join(t.TempDir(), "my editor"), filepath.Join(t.TempDir(), "a $b")
	require.NoError(t, os.WriteFile(program, []byte(`[ "$1" = --wait ] || exit 9; `+script), 0o600))
	require.NoError(t, os.Mkdir(temp, 0o700))
	t.Setenv("TMPDIR", temp)
	t.Setenv("EDITOR", "false")
	t.Setenv("VISUAL", "sh '"+program+"' --wait")
	require.NoError(t, (&editing{composer: c, stdout: io.Discard}).Run())
	litter, err := os.ReadDir(temp)
	require.NoError(t, err)
	return litter
}

func TestEditor(t *testing.T) {
	const draft = "my\tdraft\n"
	for name, test := range map[string]struct{ script, text, notice, afterCtrlY string }{
		"appends":         {script: `echo more >> "$2"; touch "$2~"`, text: draft + "\nmore"},
		"renames":         {script: `printf new > "$2.tmp"; mv "$2.tmp" "$2"`, text: "new"},
		"is private":      {script: `ls -ld "$2" "${2%/*}" | cut -c1-10 | sort > "$2"`, text: "-rw-------\ndrwx------"},
		"BOM and CRLF":    {script: `printf '\357\273\277a\r\n\tb\r\n' > "$2"`, text: "a\n\tb"},
		"UTF-16":          {script: `printf '\377\376\351\0\r\0\n\0' > "$2"`, text: "é"},
		"Latin-1":         {script: `printf 'caf\351\n' > "$2"`, text: "caf\uFFFD", notice: "not UTF-8"},
		"saves nothing":   {script: `true`, text: draft, notice: "--wait"},
		"empties":         {script: `: > "$2"`, notice: "Ctrl-Y", afterCtrlY: draft},
		"deletes":         {script: `rm "$2"`, text: draft, notice: "no such file"},
		"fails":           {script: `exit 1`, text: draft, notice: "exit status 1"},
		"is missing":      {script: `exec no-such-editor`, text: draft, notice: "was not found; set VISUAL or EDITOR"},
		"saves, and dies": {script: `echo saved > "$2"; kill -9 $$`, text: draft, notice: "Ctrl-Y", afterCtrlY: draft + "saved"},
	} {
		t.Run(name, func(t *testing.T) {
			c := holding(draft)
			assert.Empty(t, edit(t, c, test.script))
			assert.Equal(t, test.text, c.Text())
			assert.Contains(t, c.Notice(), test.notice)
			assert.Equal(t, test.notice == "", c.Notice() == "")
			if press(c, "ctrl+y"); test.afterCtrlY != "" {
				assert.Equal(t, test.afterCtrlY, c.Text())
			}
		})
	}
}

func TestAnEditedFilePastTheLimitStaysOnDisk(t *testing.T) {
	c := holding("mine")
	litter := edit(t, c, `head -c 16777217 /dev/zero > "$2"`)
	require.Len(t, litter, 1)
	assert.Equal(t, "mine", c.Text())
	assert.Contains(t, c.Notice(), "at most 16 MiB")
	assert.Contains(t, c.Notice(), litter[0].Name())
}
