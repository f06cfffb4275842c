package metrics

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func get(t *testing.T, handler http.Handler, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	return response
}

func TestProfilesOutliveADaemonThatDoesNotAnswerAndStayOffTheHostsMux(t *testing.T) {
	handler := Handler(func(context.Context) (*messages.DaemonStatus, error) { return nil, errors.New("stuck") })
	scrape := get(t, handler, "/metrics")
	assert.Equal(t, http.StatusInternalServerError, scrape.Code)
	assert.Contains(t, scrape.Body.String(), "stuck")
	assert.Equal(t, http.StatusOK, get(t, handler, "/debug/pprof/goroutine").Code)
	assert.Equal(t, http.StatusNotFound, get(t, http.DefaultServeMux, "/debug/pprof/goroutine").Code)
}
