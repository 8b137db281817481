BEGIN TRANSACTION;
CREATE TABLE changes (step INTEGER NOT NULL REFERENCES steps, item_id TEXT NOT NULL, old TEXT, new TEXT);
INSERT INTO "changes" VALUES(1,'xxx',NULL,'{"id": "xxx", "category": "ごはん", "manufacturer": "カトウ食品", "product": "カトウのごはん", "location": "戸棚", "expires_on": "2024-10-10", "amount": 10}');
INSERT INTO "changes" VALUES(1,'yyy',NULL,'{"id": "yyy", "category": "ごはん", "manufacturer": "カトウ食品", "product": "カトウのごはん", "location": "押入れ", "expires_on": "2024-11-11", "amount": 20}');
INSERT INTO "changes" VALUES(1,'zzz',NULL,'{"id": "zzz", "category": "味噌汁", "manufacturer": "カトウフーズ", "product": "いつもと違うみそ汁", "location": "押入れ", "expires_on": "2024-12-12", "amount": 30}');
INSERT INTO "changes" VALUES(2,'egg',NULL,'{"id": "egg", "category": "", "manufacturer": "", "product": "卵", "location": "冷蔵庫", "expires_on": "2031-01-05", "amount": 10}');
INSERT INTO "changes" VALUES(3,'zzz','{"id": "zzz", "category": "味噌汁", "manufacturer": "カトウフーズ", "product": "いつもと違うみそ汁", "location": "押入れ", "expires_on": "2024-12-12", "amount": 30}','{"id": "zzz", "category": "味噌汁", "manufacturer": "カトウフーズ", "product": "いつもと違うみそ汁", "location": "押入れ", "expires_on": "2024-12-12", "amount": 27}');
INSERT INTO "changes" VALUES(4,'zzz','{"id": "zzz", "category": "味噌汁", "manufacturer": "カトウフーズ", "product": "いつもと違うみそ汁", "location": "押入れ", "expires_on": "2024-12-12", "amount": 27}','{"id": "zzz", "category": "味噌汁", "manufacturer": "カトウフーズ", "product": "いつもと違うみそ汁", "location": "押入れ", "expires_on": "2024-12-12", "amount": 30}');
INSERT INTO "changes" VALUES(5,'egg','{"id": "egg", "category": "", "manufacturer": "", "product": "卵", "location": "冷蔵庫", "expires_on": "2031-01-05", "amount": 10}','{"id": "egg", "category": "", "manufacturer": "", "product": "卵", "location": "冷蔵庫", "expires_on": "2031-01-05", "amount": 6}');
INSERT INTO "changes" VALUES(6,'xxx','{"id": "xxx", "category": "ごはん", "manufacturer": "カトウ食品", "product": "カトウのごはん", "location": "戸棚", "expires_on": "2024-10-10", "amount": 10}','{"id": "xxx", "category": "ごはん", "manufacturer": "カトウ食品", "product": "カトウのごはん", "location": "戸棚", "expires_on": "2024-10-10", "amount": 7}');
CREATE TABLE items (
            id TEXT PRIMARY KEY, category TEXT NOT NULL, manufacturer TEXT NOT NULL, product TEXT NOT NULL,
            location TEXT NOT NULL, expires_on TEXT, amount INTEGER NOT NULL CHECK (amount >= 0),
            identity TEXT NOT NULL, keys_version INTEGER NOT NULL,
            literal TEXT NOT NULL, spellings TEXT NOT NULL, readings TEXT NOT NULL, short_words TEXT NOT NULL);
INSERT INTO "items" VALUES('xxx','ごはん','カトウ食品','カトウのごはん','戸棚','2024-10-10',7,'カトウのごはん
カトウ食品
戸棚
2024-10-10',1,'カトウのごはん
ごはん
カトウ食品
戸棚
xxx
2024-10-10','カトウノゴハン
カトウノ御飯
御飯
ゴハン
カトウ食品
戸棚','カトウノゴハン
ゴハン
カトウショクヒン
トダナ','
=ゴハン
+ゴハン
~カトウ
~ゴハン
=カトウ
=ゴハン
~ゴハン
+ゴハン
~ヒン
=カトウ
~クヒン
~カトウ
~トダナ
');
INSERT INTO "items" VALUES('yyy','ごはん','カトウ食品','カトウのごはん','押入れ','2024-11-11',20,'カトウのごはん
カトウ食品
押入れ
2024-11-11',1,'カトウのごはん
ごはん
カトウ食品
押入れ
yyy
2024-11-11','カトウノゴハン
カトウノ御飯
御飯
ゴハン
カトウ食品
押入レ
押シ入レ','カトウノゴハン
ゴハン
カトウショクヒン
オシイレ','
=ゴハン
+ゴハン
~カトウ
~ゴハン
=カトウ
=ゴハン
~ゴハン
+ゴハン
~ヒン
=カトウ
~クヒン
~カトウ
~イレ
~シイレ
');
INSERT INTO "items" VALUES('zzz','味噌汁','カトウフーズ','いつもと違うみそ汁','押入れ','2024-12-12',30,'いつもと違うみそ汁
カトウフーズ
押入れ
2024-12-12',1,'いつもと違うみそ汁
味噌汁
カトウフーズ
押入れ
zzz
2024-12-12','イツモト違ウミソ汁
味噌汁
カトウフウズ
カトウフズ
押入レ
押シ入レ','イツモトチガウミソシル
ミソシル
カトウフウズ カトウフズ
オシイレ','
~イツ
~モト
+イツ
~イツモ
+イツモ
=イツモ
=モト
+モト
~ミソ
~シル
+ミソ
=イツ
~チガウ
=ミソ
~ミソ
~シル
=フウズ
~フウズ
+フズ
~カトウ
+フウズ
=フズ
~フズ
=カトウ
~イレ
~シイレ
');
INSERT INTO "items" VALUES('egg','','','卵','冷蔵庫','2031-01-05',6,'卵

冷蔵庫
2031-01-05',1,'卵


冷蔵庫
egg
2031-01-05','卵


冷蔵庫','タマゴ


レイゾウコ','
~タマゴ


~コ
~ゾウ
~イゾウ
');
CREATE TABLE steps (
            number INTEGER PRIMARY KEY, at TEXT NOT NULL, action TEXT NOT NULL, run_id TEXT,
            operation TEXT UNIQUE, undone INTEGER NOT NULL DEFAULT 0);
INSERT INTO "steps" VALUES(1,'2026-12-25T17:07:36+00:00','import',NULL,NULL,0);
INSERT INTO "steps" VALUES(2,'2026-12-25T17:07:36+00:00','add',NULL,NULL,0);
INSERT INTO "steps" VALUES(3,'2026-12-25T17:07:36+00:00','use',NULL,NULL,1);
INSERT INTO "steps" VALUES(4,'2026-12-25T17:07:36+00:00','undo',NULL,NULL,0);
INSERT INTO "steps" VALUES(5,'2026-12-25T17:07:36+00:00','use',NULL,NULL,0);
INSERT INTO "steps" VALUES(6,'2026-12-25T17:07:36+00:00','set','r1','r1:2',0);
CREATE INDEX items_by_identity ON items (identity);
CREATE INDEX items_by_keys_version ON items (keys_version);
CREATE INDEX steps_by_run ON steps (run_id);
CREATE INDEX changes_by_step ON changes (step);
CREATE INDEX changes_by_item ON changes (item_id, step);
COMMIT;
PRAGMA user_version = 1;
