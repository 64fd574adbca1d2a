package record

import (
	"runtime"
	"runtime/debug"
	"strings"
)

// Build says what program made a recording. A field is empty if Go did not stamp it on the program. The program's
// arguments, its environment and the flags of its build are never recorded, since they may hold secrets.
//
// Go stamps the commit in go build and go install. For go run and go test, pass -buildvcs=true.
type Build struct {
	// Package is the import path of the main package. That of a test ends in ".test".
	Package string `json:"package,omitempty"`
	// Module is the path of the main module, and Version is that module's.
	Module  string `json:"module,omitempty"`
	Version string `json:"version,omitempty"`
	// Commit is the revision in version control. Modified reports that there were uncommitted changes.
	Commit   string `json:"commit,omitempty"`
	Modified bool   `json:"modified,omitempty"`
	// Go is the toolchain's version, such as "go1.26.0".
	Go string `json:"go,omitempty"`
}

func thisBuild() Build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Build{Go: runtime.Version()}
	}
	return buildOf(info)
}

func buildOf(info *debug.BuildInfo) Build {
	build := Build{Package: info.Path, Module: info.Main.Path, Go: info.GoVersion}
	if info.Main.Version != "(devel)" {
		build.Version = info.Main.Version
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			build.Commit = setting.Value
		case "vcs.modified":
			build.Modified = setting.Value == "true"
		}
	}
	return build
}

// String returns text such as "example.com/game v1.2.0, commit 8363220 with uncommitted changes, go1.26.0".
func (b Build) String() string {
	var parts []string
	if b.Module != "" {
		parts = append(parts, strings.TrimSpace(b.Module+" "+b.Version))
	}
	if b.Modified {
		parts = append(parts, "commit "+b.Commit+" with uncommitted changes")
	} else if b.Commit != "" {
		parts = append(parts, "commit "+b.Commit)
	}
	return strings.Join(append(parts, b.Go), ", ")
}
