package transcript

import (
	"encoding/json"
	"strconv"
	"strings"
)

const jsonSpace = " \t\r\n"

// value is a JSON value as its tokens, spelled as they were, without commas and colons.
// No library serves: they all give up at some depth, and valid JSON counts as JSON at any.
type value []token

type token struct {
	text string
	// size counts the tokens of the value that starts here.
	size int
}

// parse reads s if all of it is one JSON object or array.
func parse(s string) (value, bool) {
	if s = strings.Trim(s, jsonSpace); s == "" || s[0] != '{' && s[0] != '[' {
		return nil, false
	}
	type container struct{ start, items int }
	// Room for every token at once, since a list that grows leaves several times its size behind.
	doc := make(value, 0, 1+strings.Count(s, ",")+strings.Count(s, ":")+2*(strings.Count(s, "[")+strings.Count(s, "{")))
	var open []container
	for {
		if len(open) > 0 {
			top := &open[len(open)-1]
			closer, separator, isKey := "]", ",", false
			if doc[top.start].text == "{" {
				closer, isKey = "}", top.items%2 == 0
				if !isKey {
					closer, separator = "", ":"
				}
			}
			if s = strings.TrimLeft(s, jsonSpace); closer != "" && strings.HasPrefix(s, closer) {
				doc = append(doc, token{closer, 1})
				doc[top.start].size = len(doc) - top.start
				s, open = s[1:], open[:len(open)-1]
				if len(open) == 0 {
					return doc, s == ""
				}
				continue
			}
			if top.items > 0 {
				if !strings.HasPrefix(s, separator) {
					return nil, false
				}
				s = strings.TrimLeft(s[1:], jsonSpace)
			}
			top.items++
			if s == "" || isKey && s[0] != '"' {
				return nil, false
			}
		}
		n := 1
		if s[0] == '{' || s[0] == '[' {
			open = append(open, container{start: len(doc)})
		} else if n = scalarLength(s); !json.Valid([]byte(s[:n])) {
			return nil, false
		}
		doc, s = append(doc, token{s[:n], 1}), s[n:]
	}
}

func scalarLength(s string) int {
	if s[0] != '"' {
		return max(strings.IndexAny(s, ",]}"+jsonSpace), 0)
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

// is says whether v is spelled, or opens, with text.
func (v value) is(text string) bool { return len(v) > 0 && v[0].text == text }

// items are an array's elements, or an object's keys and values in turn.
func (v value) items() (items []value) {
	for i := 1; i < len(v)-1; i += v[i].size {
		items = append(items, v[i:i+v[i].size])
	}
	return items
}

func (v value) text() (s string, ok bool) {
	ok = len(v) == 1 && v[0].text[0] == '"' && json.Unmarshal([]byte(v[0].text), &s) == nil
	return s, ok
}

func (t token) isNumber() bool { return t.text[0] == '-' || t.text[0] >= '0' && t.text[0] <= '9' }

// pretty prints v on lines, unless it is too deep or too long, or holds a number that a reader might take for another.
func (v value) pretty() (string, bool) {
	var out strings.Builder
	ok := v.print(&out, "\n")
	return out.String(), ok
}

func (v value) print(out *strings.Builder, margin string) bool {
	out.WriteString(v[0].text)
	if len(v) == 1 {
		return !v[0].isNumber() || survivesDouble(v[0].text)
	}
	if len(margin)/2 >= maxDepth {
		return false
	}
	inner := margin + "  "
	for i, at := 0, 1; at < len(v)-1; i, at = i+1, at+v[at].size {
		if v.is("{") && i%2 == 1 {
			out.WriteString(": ")
		} else {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(inner)
		}
		if !v[at:at+v[at].size].print(out, inner) || out.Len() > maxPretty {
			return false
		}
	}
	if len(v) > 2 {
		out.WriteString(margin)
	}
	out.WriteString(v[len(v)-1].text)
	return true
}

// decimal gives a number's magnitude as 0.digits times ten to the exponent. Zero has no digits.
func decimal(number string) (digits string, exponent int64) {
	mantissa, power, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(number, "-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits = strings.TrimLeft(whole+fraction, "0")
	exponent, _ = strconv.ParseInt(power, 10, 32) // none is 0, and a huge one stays out of any double's range
	return strings.TrimRight(digits, "0"), exponent + int64(len(digits)-len(fraction))
}

func survivesDouble(number string) bool {
	digits, exponent := decimal(number)
	if digits == "" {
		return true
	}
	double, err := strconv.ParseFloat("0."+digits+"e"+strconv.FormatInt(exponent, 10), 64)
	if err != nil {
		return false
	}
	printed, power := decimal(strconv.FormatFloat(double, 'e', -1, 64))
	return printed == digits && power == exponent
}
