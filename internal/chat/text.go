package chat

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Lengths in characters.
const (
	promptLength  = 200
	previewLength = 160
)

// clip keeps the first n characters, in memory of their own if they are cut from more.
func clip(s string, n int) string {
	for i := range s {
		if n == 0 {
			return strings.Clone(s[:i])
		}
		n--
	}
	return s
}

// wordsOf joins a prompt's text blocks.
func wordsOf(blocks []messages.Block) string {
	var words []string
	for i := range blocks {
		if blocks[i].Type == "text" {
			words = append(words, blocks[i].Text)
		}
	}
	return strings.Join(words, "\n")
}

// imagesOf lists the images of a stowed prompt.
func imagesOf(blocks []messages.Block) []messages.Image {
	var images []messages.Image
	for i := range blocks {
		if b := &blocks[i]; b.Type == "image" {
			images = append(images, messages.Image{ID: b.BlobID, MimeType: b.MimeType, Name: b.Name})
		}
	}
	return images
}
