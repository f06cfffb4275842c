package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFleetKeysAreRead(t *testing.T) {
	s := load(t, withFile(t, `{"fleet": {"name": "box-2", "servers": ["tls://a:4222", "tls://b:4222"], "user": "u", "password": "p",
		"credentialsFile": "~/c", "caFile": "/ca", "certFile": "/cert", "keyFile": "/key"}}`))
	assert.Equal(t, Fleet{
		Name: "box-2", Servers: []string{"tls://a:4222", "tls://b:4222"}, User: "u", Password: "p",
		CredentialsFile: "~/c", CAFile: "/ca", CertFile: "/cert", KeyFile: "/key",
	}, s.Fleet)
}

func TestFleetFaultsNameTheKey(t *testing.T) {
	for fleet, key := range map[string]string{
		`{"servers": ["tls://a"]}`:                               "fleet.name",
		`{"name": "a.b", "servers": ["tls://a"]}`:                "fleet.name",
		`{"name": "a"}`:                                          "fleet.servers",
		`{"name": "a", "servers": [" "]}`:                        "fleet.servers",
		`{"name": "a", "servers": ["tls://a"], "keyFile": "/k"}`: "fleet.certFile",
		`{"name": "a", "servers": ["tls://a"], "password": "p"}`: "fleet.password",
	} {
		_, _, err := withFile(t, `{"fleet": `+fleet+`}`).Load()
		assert.ErrorContains(t, err, key, fleet)
	}
}
