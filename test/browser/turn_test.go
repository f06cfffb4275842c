package browser

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeTurnStreams(t *testing.T) {
	s := serve(t, rig.Claude)
	p := s.open(s.client.Named("a"))
	p.send("GATE g")
	p.shows(replies, "Waiting.")
	p.shows(bubbles, "GATE g")
	p.shows(draft, "")
	p.await(working)
	p.await(`[data-testid=chat][data-status=running]`, "GATE g")

	s.Model.Open("g")
	p.shows(replies, "Waiting. Passed.")
	p.idle()
	assert.Len(t, s.Model.Runs("GATE g"), 1)

	p.do(chromedp.Reload())
	p.shows(rows, "GATE g", "Waiting. Passed.")
}

func TestClaudeSteerWithAnImageIsTakenBack(t *testing.T) {
	s := serve(t, rig.Claude)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 48, 32))))
	data := base64.StdEncoding.EncodeToString(picture.Bytes())
	const drawn = `(selector, data) => { const img = document.querySelector(selector); return img?.naturalWidth === 48 && img.src.endsWith(data) }`

	p := s.open(s.trusted("a"))
	const step = "BASH until [ -e go ]; do sleep 0.1; done"
	p.send(step)
	p.await(tools, "until")
	p.do(chromedp.SetUploadFiles(chromedp.CSS(`[data-testid=attach]`), []string{s.Write(s.Path("plot.png"), picture.String())}))
	p.holds(drawn, composer+" img", data)
	p.send("regretted words")
	p.holds(drawn, `[data-steer=unread] img`, data)
	p.lacks(composer + " img")
	p.await(steers + ` [aria-label="Not read yet"]`)
	p.holds(`steer => {
		const [bubble, ...controls] = [steer + " + * .bubble", steer + " > *"]
			.flatMap(selector => [...document.querySelectorAll(selector)]).map(e => e.getBoundingClientRect());
		const middle = box => box.y + box.height / 2;
		return controls.length === 3 && controls.every(box => box.right <= bubble.left && Math.abs(middle(box) - middle(bubble)) <= 1);
	}`, steers)

	p.write(draft, "a draft")
	p.press(steers, "Take back")
	p.shows(bubbles, step)
	p.await(draft, "regretted words", "a draft")
	p.holds(drawn, composer+" img", data)
	p.lacks(rows + " img")

	p.send("kept words")
	p.await(steers)
	assert.False(t, s.Model.Saw(data))
	s.Write(s.Path("go"), "")
	p.await(replies, "Steer: kept words")
	p.idle()
	p.shows(bubbles, step, "kept words")
	p.lacks(steers)
	assert.True(t, s.Model.Saw(data), "the image that came back can be sent again")
	assert.False(t, s.Model.Saw("regretted words"))
}

func TestClaudeSendNowDoesNotWaitForTheStep(t *testing.T) {
	s := serve(t, rig.Claude)
	p := s.open(s.trusted("a"))
	p.send("SLEEP 600")
	s.AwaitProcess("sleep 600")
	p.await(tools)
	p.send("urgent words")
	p.press(steers, "Send now")
	p.await(replies, "urgent words")
	p.lacks(steers)
	p.shows(bubbles, "SLEEP 600", "urgent words")
	p.lacks(toast)
}

func TestPermissionIsAnsweredFromASecondTab(t *testing.T) {
	const asking, answered = `[data-testid=permission]`, `[data-testid=answered]`
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	first := s.open(chat)
	first.send("BASH make deploy THEN ASK")
	first.await(asking, "make deploy")
	first.await(`[data-testid=chat][data-status=waiting]`)

	second := s.open(chat)
	second.press(asking, "Allow")
	for _, p := range []*tab{first, second} {
		p.await(answered+`[data-outcome=allowed]`, "Allowed")
		p.await(asking, "Which colour?")
		assert.Len(t, p.texts(asking), 1)
	}

	first.press(asking, "Blue")
	first.press(asking, "Answer")
	for _, p := range []*tab{first, second} {
		p.shows(answered+" dd", "Blue")
		p.lacks(asking)
		p.idle()
	}
}
