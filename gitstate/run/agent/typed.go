package agent

import "path/filepath"

// Typed returns a program that is run as the user typed it.
func Typed(args []string) Program { return typed(args) }

type typed []string

func (t typed) Name() string { return filepath.Base(t[0]) }

func (t typed) Command(Job) Command { return Command{Args: t} }

func (typed) ReportsCost() bool { return false }

func (typed) decoder(Job, *transcript) decoder { return nil }
