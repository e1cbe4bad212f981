-- Sign-ins at an identity provider that were ended here. Their cookie is signed, not stored, so a copy would still work.
CREATE TABLE sign_outs (digest TEXT PRIMARY KEY) WITHOUT ROWID;
