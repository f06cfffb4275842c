package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkPatch(r *messages.ReadPatch) *messages.Error {
	return cmp.Or(checkSpan(r.Span), notNegative("offset", &r.Offset))
}

func checkHunks(r *messages.ReadHunks) *messages.Error {
	return cmp.Or(checkSpan(r.Span), checkChangedPath("path", r.Path), checkChangedPath("oldPath", cmp.Or(r.OldPath, r.Path)))
}

// checkSpan lets through nothing that git could take for a ref, a path or an option.
func checkSpan(span messages.Span) *messages.Error {
	const sha1, sha256 = 40, 64
	for _, id := range []string{span.From, span.To} {
		if len(id) != sha1 && len(id) != sha256 || strings.Trim(id, "0123456789abcdef") != "" {
			return bad("span must be one that %s gave, and %.80q is no id of an object", messages.GetChanges{}.Method(), id)
		}
	}
	return nil
}

func checkChangedPath(key, path string) *messages.Error {
	const longest = 16 << 10 // the system's limit, with each byte escaped
	leadsAway := func(name string) bool { return name == "" || name == "." || name == ".." }
	if len(path) > longest || strings.Contains(path, "\x00") || slices.ContainsFunc(strings.Split(path, "/"), leadsAway) {
		return bad("%s must name a file from the top of the repository, in at most %d bytes, and %.200q does not", key, longest, path)
	}
	return nil
}
