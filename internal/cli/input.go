package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxInput is what still fits in one message as base64.
const maxInput = 47 << 20

// readPrompt makes a prompt of a command's words and files. It is nil if there are neither.
func (a *app) readPrompt(ctx context.Context, words, files []string) ([]messages.Block, error) {
	text := strings.Join(words, " ")
	if text == "-" {
		data, err := readInput(ctx, func() (io.ReadCloser, error) { return io.NopCloser(a.stdin), nil })
		if err != nil {
			return nil, badInput(ctx, "cannot read the prompt from stdin", err)
		}
		text = strings.TrimRight(string(data), "\r\n")
	}
	var blocks []messages.Block
	if strings.TrimSpace(text) != "" {
		blocks = messages.Text(text)
	} else if len(words) > 0 && len(files) == 0 {
		return nil, usage("the prompt is empty")
	}
	for _, file := range files {
		block, err := attachment(ctx, file)
		if err != nil {
			return nil, badInput(ctx, "cannot attach "+file, err)
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// needPrompt is readPrompt for a command that cannot do without one.
func (a *app) needPrompt(ctx context.Context, words, files []string) ([]messages.Block, error) {
	blocks, err := a.readPrompt(ctx, words, files)
	if err == nil && blocks == nil {
		return nil, usage("give a prompt, or - to read it from stdin")
	}
	return blocks, err
}

func badInput(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return usage("%s: %v", what, err)
}

// attachment embeds an image, a PDF or text. Any other file is named for the agent to open itself.
func attachment(ctx context.Context, file string) (messages.Block, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return messages.Block{}, err
	}
	data, err := readInput(ctx, func() (io.ReadCloser, error) { return os.Open(path) })
	if err != nil {
		return messages.Block{}, err
	}
	uri, name := (&url.URL{Scheme: "file", Path: path}).String(), filepath.Base(path)
	switch mime := http.DetectContentType(data); {
	case mime == "image/png" || mime == "image/jpeg" || mime == "image/gif" || mime == "image/webp":
		return messages.Block{Type: "image", MimeType: mime, Name: name, Data: base64.StdEncoding.EncodeToString(data)}, nil
	case mime == "application/pdf":
		return messages.Block{Type: "resource", Resource: &messages.Resource{URI: uri, MimeType: mime, Blob: base64.StdEncoding.EncodeToString(data)}}, nil
	case len(data) > 0 && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0:
		return messages.Block{Type: "resource", Resource: &messages.Resource{URI: uri, MimeType: "text/plain", Text: string(data)}}, nil
	}
	return messages.Block{Type: "resource_link", URI: uri, Name: name, Size: int64(len(data))}, nil
}

// forChat embeds a file that is only named, if the chat is on another machine. The daemon there stores it for the agent.
func forChat(ctx context.Context, chatID string, blocks ...messages.Block) ([]messages.Block, error) {
	blocks = slices.Clone(blocks)
	for i, block := range blocks {
		if block.Type != "resource_link" || fleet.HostOf(chatID) == "" {
			continue
		}
		file, err := url.Parse(block.URI)
		var data []byte
		if err == nil {
			data, err = readInput(ctx, func() (io.ReadCloser, error) { return os.Open(file.Path) })
		}
		if err != nil {
			return nil, badInput(ctx, "cannot attach "+block.Name, err)
		}
		blocks[i] = messages.Block{Type: "resource", Name: block.Name, Resource: &messages.Resource{URI: block.URI, Blob: base64.StdEncoding.EncodeToString(data)}}
	}
	return blocks, nil
}

func attachmentFor(ctx context.Context, chatID, file string) (messages.Block, error) {
	block, err := attachment(ctx, file)
	if err != nil {
		return block, err
	}
	blocks, err := forChat(ctx, chatID, block)
	if err != nil {
		return block, err
	}
	return blocks[0], nil
}

// readInput reads to the end, or until a signal: a terminal or a pipe may never get there.
func readInput(ctx context.Context, open func() (io.ReadCloser, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		in, err := open()
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(in, maxInput+1))
			_ = in.Close()
		}
		if len(data) > maxInput {
			err = fmt.Errorf("it is larger than %d MiB", maxInput>>20)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
