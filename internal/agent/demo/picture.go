package demo

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

// chart is a tool's result that is a picture: a bar for each value, from 0 to 100.
func chart(values ...int) []object {
	const step, gap, height = 40, 10, 120
	picture := image.NewPaletted(image.Rect(0, 0, step*len(values)+gap, height), color.Palette{color.White, color.RGBA{R: 217, G: 119, B: 87, A: 255}})
	for i, value := range values {
		bar := image.Rect(step*i+gap, height-gap-value, step*(i+1), height-gap)
		draw.Draw(picture, bar, image.NewUniform(picture.Palette[1]), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // a Buffer never fails
	return []object{{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": base64.StdEncoding.EncodeToString(file.Bytes())}}}
}

func (a *agent) readPicture(string) {
	a.call(tool{name: "Read", input: object{"file_path": "charts/failures.png"}, blocks: chart(2, 3, 2, 4, 3, 24, 71, 96), run: func(toolCall) (string, any) {
		return "a picture", nil
	}})
}
