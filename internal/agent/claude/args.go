package claude

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	// wordBreak splits a key of any style: apiToken, APIToken, api_token, api-token2.
	wordBreak = lazy.Regexp(`([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})|[^a-zA-Z]+`)
	// secretName matches a key's words, each in lower case behind a space. Some words tell even as the end of another, as in PGPASSWORD.
	secretName = lazy.Regexp(`(token|secrets?|passwords?|passwd|passphrase|credentials?|auth[nz]?| auth(ori[sz]|entic)ation|` +
		`( |api|access|app|auth|client|encryption|license|master|private|secret|session|signing|ssh)keys?)( |$)`)
	// assignment finds the keys in a command line, an address or a piece of JSON. It takes no value but a count, since any other may hold a key.
	assignment = lazy.Regexp(`([\w-]+)(?:=|"\s*:)\s*"?(\d+\b)?`)
	// credential matches the well-known shapes, anywhere in a string.
	credential = lazy.Regexp(strings.Join([]string{
		`\b(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|npm|hf|pypi)[-_][\w-]{16,}`,
		`\b(AKIA|ASIA)[A-Z0-9]{16}`,
		`\bAIza[\w-]{30,}`,
		`\beyJ[\w-]{8,}\.[\w-]+\.`, // a JSON web token
		`-----BEGIN [A-Z ]*PRIVATE KEY`,
		`(?i:\bbearer\s+[\w.~+/=-]{8,})`,
		`://[^/\s:@]*:[^/\s@]+@`, // a password in an address
		`(?i:(authorization|password|secret|token|api[-_]?key):\s*\S)`,
	}, "|"))
	// opaque finds what may be a random key. A commit id or a UUID has one case of letters, and so passes.
	opaque = lazy.Regexp(`[A-Za-z0-9+_=-]{32,}`)
)

// argsOf tells what may be known of the args of a call that starts a workflow: compact, with sorted keys, and with their digest.
// A call that has none is told from others by the rest of its input, which is the script.
func argsOf(call input) messages.Work {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(call["args"]))
	decoder.UseNumber() // large ids must stay apart
	switch err := decoder.Decode(&value); {
	case len(call["args"]) == 0, err == nil && value == nil:
		script := lenient[string](call["script"]) + "\x00" + lenient[string](call["scriptPath"]) + "\x00" + lenient[string](call["name"])
		return messages.Work{ArgsDigest: digest([]byte(script))}
	case err != nil, mayHoldSecret(value):
		return messages.Work{ArgsHidden: true}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return messages.Work{ArgsHidden: true}
	}
	canonical := bytes.TrimSpace(text.Bytes())
	return messages.Work{Args: canonical, ArgsDigest: digest(canonical)}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func mayHoldSecret(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			_, isMap := inner.(map[string]any)
			if namesSecret(key, inner) || isMap && strings.EqualFold(key, "env") || mayHoldSecret(key) || mayHoldSecret(inner) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, mayHoldSecret)
	case string:
		// Models often pass an object as a string of JSON.
		return credential().MatchString(v) || assignsSecret(v) || slices.ContainsFunc(opaque().FindAllString(v, -1), looksRandom) ||
			strings.ContainsRune(v, '{') && mayHoldSecret(lenient[any]([]byte(v)))
	}
	return false
}

// namesSecret goes by whole words. Tokens in the plural are no secret where they are counted.
func namesSecret(key string, value any) bool {
	words := " " + strings.ToLower(wordBreak().ReplaceAllString(key, "$1$3 $2$4"))
	return secretName().MatchString(words) || strings.Contains(words+" ", "tokens ") && !isCount(value)
}

func isCount(value any) bool {
	_, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	return err == nil
}

func assignsSecret(text string) bool {
	return slices.ContainsFunc(assignment().FindAllStringSubmatch(text, -1), func(match []string) bool { return namesSecret(match[1], match[2]) })
}

func looksRandom(word string) bool {
	return word != strings.ToLower(word) && word != strings.ToUpper(word) && strings.ContainsAny(word, "0123456789")
}
