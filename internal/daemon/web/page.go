package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed dist
var dist embed.FS

// bundleTag changes with any file of the page. An open page tells by it that it is stale.
var bundleTag = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(dist, "dist/*")
	for _, name := range names {
		content, _ := dist.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf(`"%.12x"`, sum.Sum(nil))
})

func servePage(w http.ResponseWriter, r *http.Request) {
	files, _ := fs.Sub(dist, "dist")
	w.Header().Set("ETag", bundleTag())
	http.FileServerFS(files).ServeHTTP(w, r)
}
