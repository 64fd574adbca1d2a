package timing

import (
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// module is the path of the debugger's module.
var module = strings.TrimSuffix(reflect.TypeFor[Clock]().PkgPath(), "/internal/engine/timing")

// Origins says where in the host's source each system is. Existing entries never change.
func (c *Clock) Origins() []tape.Origin { return c.origins }

// DeclareType gives the type of a system that has not begun yet.
func (c *Clock) DeclareType(name string, t reflect.Type) {
	if _, begun := c.byName[name]; begun || len(c.declared) >= tape.MaxSystems {
		return
	}
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	if c.declared == nil {
		c.declared = map[string]tape.Origin{}
	}
	c.declared[name] = tape.Origin{System: name, Package: t.PkgPath(), Type: t.Name()}
}

// addOrigin is called once for each name, so it can afford to read the stack.
func (c *Clock) addOrigin(name string) {
	if name == tape.Outside || name == Others {
		return
	}
	origin, declared := c.declared[name]
	if !declared {
		site := hostFrame()
		origin = tape.Origin{System: name, File: path.Base(site.File), Line: site.Line}
	}
	c.origins = append(c.origins, origin)
}

// hostFrame returns the caller of the debugger's BeginSystem or BeginBetweenTicks.
func hostFrame() runtime.Frame {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for {
		frame, more := frames.Next()
		rest, inModule := strings.CutPrefix(frame.Function, module)
		isOurs := strings.HasPrefix(rest, "/internal/engine/") || strings.HasPrefix(rest, "/debugcore.(*Debugger).") ||
			strings.HasPrefix(rest, ".(*Session).")
		if !inModule || !isOurs || !more {
			return frame
		}
	}
}
