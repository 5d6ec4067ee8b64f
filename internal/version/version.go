// Package version names this build.
package version

import "runtime/debug"

// stamped is set by the linker, in a release and in the image.
var stamped string

// String is the release's version, or else the module's as the Go tool recorded it.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
