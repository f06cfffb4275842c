package metrics

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime/pprof" // net/http/pprof would add its handlers to a host program's DefaultServeMux
	"strconv"
	"time"
)

const longestProfile = 600 // seconds

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "profile\n")
	for _, profile := range pprof.Profiles() {
		_, _ = io.WriteString(w, profile.Name()+"\n")
	}
}

func serveProfile(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		http.Error(w, "there is no such profile; /debug/pprof/ lists them", http.StatusNotFound)
		return
	}
	debug, err := strconv.Atoi(cmp.Or(r.FormValue("debug"), "0"))
	if err != nil || debug < 0 || debug > 2 {
		http.Error(w, "debug must be 0, 1 or 2", http.StatusBadRequest)
		return
	}
	_ = profile.WriteTo(w, debug) // it fails only if the client has gone
}

func serveCPUProfile(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(cmp.Or(r.FormValue("seconds"), "30"))
	if err != nil || seconds < 1 || seconds > longestProfile {
		http.Error(w, fmt.Sprintf("seconds must be a whole number from 1 to %d", longestProfile), http.StatusBadRequest)
		return
	}
	if err := pprof.StartCPUProfile(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-r.Context().Done():
	}
}
