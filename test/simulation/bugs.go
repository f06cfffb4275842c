package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/test/simulation/overlay"
)

// bug is planted in a copy of the product, to show that the simulator finds such things.
type bug struct {
	name string
	overlay.Edit
}

var bugs = []bug{}

// editsOf gives none for no name.
func editsOf(name string) ([]overlay.Edit, error) {
	var names []string
	for _, b := range bugs {
		if b.name == name {
			return []overlay.Edit{b.Edit}, nil
		}
		names = append(names, b.name)
	}
	if name == "" {
		return nil, nil
	}
	return nil, fmt.Errorf("there is no bug %q: choose from all, %s", name, strings.Join(names, ", "))
}

// huntAll plants each bug in turn, and says how soon it was caught.
func huntAll(ctx context.Context, dir string, from uint64, faults int, out io.Writer) error {
	var missed []string
	for _, b := range bugs {
		s, err := build(ctx, dir, b.name)
		if err != nil {
			return err
		}
		sum, seeds, err := s.sweep(ctx, from, faults)
		switch caught, failed := errors.AsType[*outcome](err); {
		case failed:
			fmt.Fprintf(out, "%-24s caught by seed %d, number %d: %.120s\n", b.name, caught.seed, seeds, caught.Failures[0])
		case err != nil:
			return err
		default:
			fmt.Fprintf(out, "%-24s MISSED in %d faults\n", b.name, sum.Struck())
			missed = append(missed, b.name)
		}
	}
	if missed != nil {
		return fmt.Errorf("these were not caught: %s", strings.Join(missed, ", "))
	}
	return nil
}
