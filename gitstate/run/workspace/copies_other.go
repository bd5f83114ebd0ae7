//go:build !linux && !darwin

package workspace

import (
	"os"
	"time"
)

func reflinkOrCreate(_ *os.File, target string) (*os.File, error) { return createCopy(target) }

func keepLinkTime(string, time.Time) {}
