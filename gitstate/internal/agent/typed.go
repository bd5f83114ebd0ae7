package agent

import (
	"path/filepath"
	"strings"
)

// Typed returns a program that is run as the user typed it.
func Typed(args []string) Program { return typed(args) }

type typed []string

func (t typed) Name() string {
	file := filepath.Base(t[0])
	return strings.TrimSuffix(file, filepath.Ext(file))
}

func (t typed) Command(Job) Command { return Command{Args: t} }

func (typed) ReportsCost() bool { return false }

func (typed) decoder(Job, *transcript) decoder { return nil }
