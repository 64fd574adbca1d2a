//go:build !linux || !(amd64 || arm64)

package pages

import "errors"

func openWriteLog() (writeLog, error) { return nil, errors.ErrUnsupported }
