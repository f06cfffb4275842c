package demo

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// floodChunk is the size of a streamed piece of a flood, and of a write of filler.
	floodChunk = 8 << 10
	// floodMessage bounds each message of a flood, since its text is repeated on one line.
	floodMessage = 32 * floodChunk
	// maxBig bounds a tool result, which is held in memory.
	maxBig = 256 << 20

	maxRetries = 10
	retryDelay = 50 * time.Millisecond
)

// filler returns size bytes in lines of 64.
func filler(size int) string {
	return strings.Repeat(strings.Repeat("x", 63)+"\n", size/64) + strings.Repeat("x", size%64)
}

func (a *agent) flood(arg string) {
	for left := number(arg, 1<<20); left > 0 && !a.halted(); left -= floodMessage {
		size := min(left, floodMessage)
		a.stream(numbered((size+floodChunk-1)/floodChunk, func(i int) string {
			return filler(min(size-i*floodChunk, floodChunk))
		}), 0)
	}
}

func (a *agent) big(arg string) {
	a.call(tool{name: "Read", input: object{"file_path": "big.txt"}, run: func(toolCall) (string, any) {
		return strings.Repeat("x", min(number(arg, 1<<20), maxBig)), nil
	}})
}

func (a *agent) longLine(arg string) {
	piece := []byte(strings.Repeat("x", floodChunk))
	for left := number(arg, 1<<20); left > 0 && !a.halted(); left -= len(piece) {
		a.write(piece[:min(left, len(piece))])
	}
	a.write([]byte("\n"))
}

func (a *agent) noise(string) {
	// The encoder would mend the half of an emoji, so it is put in afterwards.
	stdout := a.stdout
	defer func() { a.stdout = stdout }()
	a.stdout = emojiCutter{stdout}
	a.write([]byte("[demo] a log line that is not JSON\n{\"level\":\"info\",\"msg\":\"a log line that is JSON\"}\n"))
	a.say("A cut emoji: " + emoji + " and the text after it.")
	a.write([]byte("[demo] another log line\n"))
}

const emoji = "\U0001F600"

// emojiCutter leaves the first half of each emoji, as JavaScript does when it slices a string.
type emojiCutter struct{ io.Writer }

func (c emojiCutter) Write(line []byte) (int, error) {
	_, err := io.WriteString(c.Writer, strings.ReplaceAll(string(line), emoji, `\ud83d`))
	return len(line), err
}

func (a *agent) spill(arg string) {
	for left := number(arg, 0); left > 0 && !a.halted(); left -= floodChunk {
		a.warn("%s", filler(min(left, floodChunk)-1))
		a.pause(0)
	}
	if _, text := firstWord(arg); text != "" {
		a.warn("%s", text)
	}
}

func (a *agent) apiError(arg string) {
	_, rest := firstWord(arg)
	status, times := number(arg, 0), number(rest, 0)
	if status == 0 {
		status = http.StatusInternalServerError
	}
	_, retried := errorCode(status)
	recovers := retried && times > 0 && times <= maxRetries
	if !recovers {
		times = 2
	}
	if retried {
		a.retry(status, times)
	}
	if a.halted() {
		return
	}
	if recovers {
		a.say("Recovered.")
		return
	}
	a.failTurn(status, fmt.Sprintf("API Error: %d mock %[1]d", status))
}

func (a *agent) retry(status, times int) {
	code, _ := errorCode(status)
	for attempt := 1; attempt <= times && !a.halted(); attempt++ {
		a.system("api_retry", object{
			"attempt": attempt, "max_retries": max(times, 2), "retry_delay_ms": retryDelay.Milliseconds(),
			"error_status": status, "error": code,
		})
		a.pause(retryDelay)
	}
}

func (a *agent) failTurn(status int, text string) {
	a.echoPrompt()
	t := a.turn
	t.apiStatus, t.text = status, text
	code, _ := errorCode(status)
	message := (&response{agent: a, id: newID()}).message(textBlock(t.text))
	message["model"], message["stop_reason"] = "<synthetic>", "stop_sequence"
	frame := object{"message": message, "parent_tool_use_id": nil, "error": code, "is_api_error_message": true}
	if t.rejection != nil {
		frame["api_error"], frame["api_error_params"] = limitReached, object{"rate_limit_info": t.rejection}
	}
	a.emit("assistant", t.attribute(frame))
}

func errorCode(status int) (code string, retried bool) {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_failed", true
	case status == http.StatusTooManyRequests:
		return "rate_limit", true
	case status >= http.StatusInternalServerError:
		return "server_error", true
	default:
		return "unknown", false
	}
}

func (a *agent) hang(string) {
	for !a.halted() {
		a.handleNext(nil)
	}
}

func (a *agent) stall(string) {
	r := a.respond()
	r.startBlock(textBlock(""))
	r.delta("text_delta", "text", "Stalling.")
	for a.status == nil {
		select {
		case <-a.done:
			a.exit(statusTerminated)
		case _, open := <-a.lines:
			if !open {
				a.lines = nil
			}
		}
	}
}

func (a *agent) exitNow(arg string) { a.exit(number(arg, 1) % 256) }
