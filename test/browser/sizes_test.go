package browser

import (
	"strings"
	"syscall"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestARowTooLargeToSendIsCutAndReadInPieces(t *testing.T) {
	const pieces = `[data-testid=pieces]`
	s := serve(t, rig.Demo)
	s.bulky = true
	chat := s.client.Named("a")
	chat.Say("SAY small")
	s.SignalDaemon(syscall.SIGTERM)
	// A row holds its text twice.
	text := "first " + strings.Repeat("word ", 60_000) + "second " + strings.Repeat("word ", 3_200_000)
	reply := record.Update{Kind: record.KindMessageChunk, Text: text}
	stored := int64(strings.Count(s.Read(s.Home+"/chats/"+chat.ID+"/events.ndjson"), "\n"))
	inflate(s, chat.ID, rig.Records{{Kind: reply.Kind, Msg: reply.AppendMsg(nil, chat.ID)}}, stored)
	s.start(s.access.Listen)
	s.visit(s.access.AppURL).await(`[data-testid=chat]`)
	chat = s.client.Find("a")
	chat.Say("SAY the end")

	p := s.open(chat)
	p.await(replies, "the end")
	p.press(pieces, "Read it in pieces")
	p.await(pieces+" pre", "first word")
	p.press(pieces, "Next")
	p.await(pieces+" pre", "second word")
	p.await(pieces+" footer", "Piece 2 of 63")
}
