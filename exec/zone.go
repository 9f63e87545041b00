package exec

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

const offsetLayout = "-07:00"

// zones caches locations by name, since loading one reads a file.
var zones sync.Map

// zoneName gives a name under which another process finds the same zone, or else its offset at a time.
func zoneName(zone *time.Location, at time.Time) string {
	if zone == nil {
		return ""
	}
	name := zone.String()
	if zone == time.Local {
		name = localZoneName()
	}
	offset := at.In(zone).Format(offsetLayout)
	if found, err := zoneOf(name); err == nil && at.In(found).Format(offsetLayout) == offset {
		return name
	}
	return offset
}

var localZoneName = sync.OnceValue(func() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime") // without it, the offset will do
	}
	if _, within, ok := strings.Cut(name, "zoneinfo/"); ok {
		return within
	}
	return strings.TrimPrefix(name, ":")
})

func zoneOf(name string) (*time.Location, error) {
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	if cached, ok := zones.Load(name); ok {
		return cached.(*time.Location), nil
	}
	if t, err := time.Parse(offsetLayout, name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("the run's time zone is not installed here: %w", err)
	}
	zones.Store(name, zone)
	return zone, nil
}
