package home

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

// shortDir leaves room for a socket's name, which t.TempDir may not.
func shortDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "home")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func socketFor(t *testing.T, e env) string {
	t.Helper()
	_, socket, err := Resolve(e.get)
	require.NoError(t, err)
	return socket
}

func listen(t *testing.T, dir, socket string) *Listener {
	t.Helper()
	l, err := Listen(dir, socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func dial(t *testing.T, socket string) net.Conn {
	t.Helper()
	conn, err := net.Dial("unix", socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestResolve(t *testing.T) {
	user := shortDir(t)
	t.Chdir(user)
	for _, c := range []struct {
		env         env
		dir, socket string
	}{
		{env{"HOME": user}, "/.acpmux-actors", "/.acpmux-actors/acpmux.sock"},
		{env{"ACPMUX_HOME": user + "/h/"}, "/h", "/h/acpmux.sock"},
		{env{"ACPMUX_HOME": "h", "ACPMUX_SOCKET": "s"}, "/h", "/s"},
		{env{"HOME": user, "ACPMUX_HOME": "~/h", "ACPMUX_SOCKET": "~/s", "ACPMUX_SESSION_TOKEN_SOCKET": "/other"}, "/h", "/s"},
	} {
		dir, socket, err := Resolve(c.env.get)
		require.NoError(t, err)
		assert.Equal(t, user+c.dir, dir)
		assert.Equal(t, user+c.socket, socket)
		assert.NoDirExists(t, dir)
	}
	_, _, err := Resolve(env{}.get)
	assert.ErrorContains(t, err, "HOME is not set")
	_, _, err = Resolve(env{"HOME": user, "ACPMUX_SOCKET": strings.Repeat("s", 200)}.get)
	assert.ErrorContains(t, err, "shorter ACPMUX_SOCKET")
}

func TestAnInheritedSocketCountsOnlyForItsOwnHome(t *testing.T) {
	own, other, socket := shortDir(t), shortDir(t), filepath.Join(shortDir(t), "s")
	inChat := func(dir string) env {
		return env{"ACPMUX_HOME": dir, "ACPMUX_SOCKET": socket, "ACPMUX_SESSION_TOKEN_SOCKET": socket}
	}
	require.NoError(t, listen(t, other, socket).Close())
	listen(t, own, socket)
	assert.Equal(t, socket, socketFor(t, inChat(own)))
	assert.Equal(t, filepath.Join(other, socketName), socketFor(t, inChat(other)), "it had that socket once")

	copied := shortDir(t)
	require.NoError(t, os.CopyFS(copied, os.DirFS(own)))
	assert.Equal(t, filepath.Join(copied, socketName), socketFor(t, inChat(copied)))

	alias := filepath.Join(shortDir(t), "link")
	require.NoError(t, os.Symlink(own, alias))
	assert.Equal(t, socket, socketFor(t, env{"ACPMUX_HOME": alias}))
}

func TestADeepHomeGetsAShortSocket(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 150))
	socket := socketFor(t, env{"ACPMUX_HOME": dir})
	assert.NoDirExists(t, dir)
	assert.Equal(t, socket, socketFor(t, env{"ACPMUX_HOME": dir, "TMPDIR": "/x", "XDG_RUNTIME_DIR": "/y"}))
	assert.NotEqual(t, socket, socketFor(t, env{"ACPMUX_HOME": dir + "2"}))
	listen(t, dir, socket)
	dial(t, socket)
}

func TestARuntimeFolderMustBePrivate(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run")
	require.NoError(t, makePrivate(folder))
	require.NoError(t, os.Symlink(folder, folder+"-link"))
	assert.ErrorContains(t, makePrivate(folder+"-link"), "only this user")
	require.NoError(t, os.Chmod(folder, 0o755))
	assert.ErrorContains(t, makePrivate(folder), "only this user")
}

func TestOneHolderAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "home")
	held, err := Lock(dir)
	require.NoError(t, err)
	info, err := os.Stat(dir)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
	_, err = Lock(dir)
	require.ErrorIs(t, err, ErrLocked)
	require.NoError(t, held.Close())
	held, err = Lock(dir)
	require.NoError(t, err)
	require.NoError(t, held.Close())
}

func TestTheLockOutlivesItsFile(t *testing.T) {
	dir := t.TempDir()
	assert.False(t, InUse(dir))
	held, err := Lock(dir)
	require.NoError(t, err)
	defer held.Close()
	require.NoError(t, os.Remove(filepath.Join(dir, "daemon.lock")))
	_, err = Lock(dir)
	assert.ErrorIs(t, err, ErrLocked)
	assert.True(t, InUse(dir))
	assert.False(t, held.Displaced())
}

func TestALookAtTheLockTurnsNoDaemonAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		look, err := os.Open(dir)
		require.NoError(t, err)
		require.NoError(t, flock(look, syscall.LOCK_SH))
		go func() {
			synctest.Wait()
			_ = look.Close()
		}()
		held, err := Lock(dir)
		require.NoError(t, err)
		require.NoError(t, held.Close())
	})
}

func TestAChildDoesNotKeepTheLock(t *testing.T) {
	dir := t.TempDir()
	held, err := Lock(dir)
	require.NoError(t, err)
	child := exec.Command("sh", "-c", "echo; read line")
	stdin, err := child.StdinPipe()
	require.NoError(t, err)
	stdout, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	defer func() { _, _ = stdin.Close(), child.Wait() }()
	_, err = stdout.Read(make([]byte, 1))
	require.NoError(t, err)

	require.NoError(t, errors.Join(held.file.Close(), held.folder.Close()), "as the daemon's death would")
	held, err = Lock(dir)
	require.NoError(t, err)
	require.NoError(t, held.Close())
}

func TestListenReplacesOnlyAStaleSocket(t *testing.T) {
	dir := shortDir(t)
	socket := filepath.Join(dir, socketName)
	require.NoError(t, os.WriteFile(socket, []byte("mine"), 0o600))
	_, err := Listen(dir, socket)
	require.ErrorContains(t, err, "is not a socket")
	require.NoError(t, os.Remove(socket))

	first, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket})
	require.NoError(t, err)
	_, err = Listen(dir, socket)
	require.ErrorContains(t, err, "already listens")
	first.SetUnlinkOnClose(false)
	require.NoError(t, first.Close())

	l := listen(t, dir, socket)
	info, err := os.Stat(socket)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
	dial(t, socket)
	conn, err := l.Accept()
	require.NoError(t, err)
	require.NoError(t, conn.Close())
	require.NoError(t, l.Close())
	assert.NoFileExists(t, socket)
}

func TestCloseLeavesASuccessorsSocket(t *testing.T) {
	socket := filepath.Join(shortDir(t), "s")
	old := listen(t, shortDir(t), socket)
	require.NoError(t, os.Remove(socket))
	listen(t, shortDir(t), socket)
	require.NoError(t, old.Close())
	dial(t, socket)
}

func TestAnotherUserIsHungUpOn(t *testing.T) {
	dir := shortDir(t)
	socket := filepath.Join(dir, socketName)
	l := listen(t, dir, socket)
	l.uid++
	accepted := make(chan error)
	go func() {
		_, err := l.Accept()
		accepted <- err
	}()
	_, err := dial(t, socket).Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, l.Close())
	require.ErrorIs(t, <-accepted, net.ErrClosed)
}
