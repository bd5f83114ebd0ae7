package process

import (
	"io"
	"os"
	"os/exec"
)

// A spool gives a command files in place of pipes. With pipes our death would cut
// its input short and kill it at its next write, and a daemon that it leaves
// would keep us from knowing that the output is complete.
type spool struct {
	dir     string
	files   []*os.File
	outputs []spooled
}

type spooled struct {
	from *os.File
	to   io.Writer
}

func (s *spool) attach(cmd *exec.Cmd) (err error) {
	if cmd.Stdin, err = s.input(cmd.Stdin); err != nil {
		return err
	}
	if cmd.Stdout, err = s.output(cmd.Stdout); err != nil {
		return err
	}
	cmd.Stderr, err = s.output(cmd.Stderr)
	return err
}

func (s *spool) input(from io.Reader) (io.Reader, error) {
	if _, isFile := from.(*os.File); isFile || from == nil {
		return from, nil
	}
	file, err := s.create()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(file, from); err != nil {
		return nil, err
	}
	_, err = file.Seek(0, io.SeekStart)
	return file, err
}

func (s *spool) output(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	file, err := s.create()
	if err != nil {
		return nil, err
	}
	s.outputs = append(s.outputs, spooled{file, to})
	return file, nil
}

func (s *spool) create() (*os.File, error) {
	file, err := os.CreateTemp(s.dir, "spool-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses
	s.files = append(s.files, file)
	return file, nil
}

func (s *spool) deliver() error {
	for _, output := range s.outputs {
		info, err := output.from.Stat()
		if err != nil {
			return err
		}
		if _, err := io.Copy(output.to, io.NewSectionReader(output.from, 0, info.Size())); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) remove() {
	for _, file := range s.files {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
