package claude

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

const secretWords = `token|secret|password|credential|auth|key`

var (
	secretKey = lazy.Regexp(`(?i)` + secretWords)
	// credential matches the well-known shapes, anywhere in a string.
	credential = lazy.Regexp(strings.Join([]string{
		`\b(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|npm|hf|pypi)[-_][\w-]{16,}`,
		`\b(AKIA|ASIA)[A-Z0-9]{16}`,
		`\bAIza[\w-]{30,}`,
		`\beyJ[\w-]{8,}\.[\w-]+\.`, // a JSON web token
		`-----BEGIN [A-Z ]*PRIVATE KEY`,
		`(?i:\bbearer\s+[\w.~+/=-]{8,})`,
		`://[^/\s:@]*:[^/\s@]+@`, // a password in an address
		`(?i:(` + secretWords + `)\w*(=|"\s*:)\s*\S|(authorization|password|secret|token|api[-_]?key):\s*\S)`,
	}, "|"))
	// opaque finds what may be a random key. A commit id or a UUID has one case of letters, and so passes.
	opaque = lazy.Regexp(`[A-Za-z0-9+_=-]{32,}`)
)

// publicArgs returns a workflow's args, compact and with sorted keys, and their digest.
// Both are empty if there are no args, or if they may hold a secret.
func publicArgs(args jsonx.Raw) (canonical jsonx.Raw, digest string) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber() // large ids must stay apart
	if decoder.Decode(&value) != nil || value == nil || mayHoldSecret(value) {
		return nil, ""
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return nil, ""
	}
	canonical = bytes.TrimSpace(text.Bytes())
	sum := sha256.Sum256(canonical)
	return canonical, hex.EncodeToString(sum[:16])
}

func mayHoldSecret(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			_, isMap := inner.(map[string]any)
			if secretKey().MatchString(key) || isMap && strings.EqualFold(key, "env") || mayHoldSecret(key) || mayHoldSecret(inner) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, mayHoldSecret)
	case string:
		// Models often pass an object as a string of JSON.
		return credential().MatchString(v) || slices.ContainsFunc(opaque().FindAllString(v, -1), looksRandom) ||
			strings.ContainsRune(v, '{') && mayHoldSecret(lenient[any]([]byte(v)))
	}
	return false
}

func looksRandom(word string) bool {
	return word != strings.ToLower(word) && word != strings.ToUpper(word) && strings.ContainsAny(word, "0123456789")
}
