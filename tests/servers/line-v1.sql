BEGIN TRANSACTION;
CREATE TABLE events (
            id TEXT PRIMARY KEY, chat TEXT NOT NULL, one_to_one INTEGER NOT NULL, text TEXT, reply_token TEXT,
            sent_at INTEGER NOT NULL, received REAL NOT NULL, starts INTEGER NOT NULL DEFAULT 0);
INSERT INTO "events" VALUES('01A','Uowner',1,NULL,NULL,1,1000.0,0);
INSERT INTO "events" VALUES('01B','Uowner',1,'在庫','tok-b',2,1000.0,0);
CREATE TABLE parcels (
            id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT NOT NULL, texts TEXT NOT NULL, retry_key TEXT NOT NULL,
            reply_token TEXT, token_expires REAL NOT NULL, written REAL NOT NULL,
            failures INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0);
INSERT INTO "parcels" VALUES(1,'Uowner','["\u304a\u306f\u3088\u3046\u3054\u3056\u3044\u307e\u3059"]','5e5f2f9a-7a85-4c5b-b219-33541f2865cf','tok-a',1058.0,1000.0,0,0.0);
CREATE INDEX unanswered ON events (chat) WHERE text IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('parcels',1);
COMMIT;
PRAGMA user_version = 1;
