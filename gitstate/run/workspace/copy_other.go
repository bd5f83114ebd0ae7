//go:build !linux && !darwin

package workspace

import (
	"os"
	"time"
)

func reflinkOrCreate(_ *os.File, target string) (*os.File, error) { return createForCopy(target) }

func setLinkTime(string, time.Time) {}
