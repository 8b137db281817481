-- runs.db as format version 1 wrote it, with the prompts left out. Never change this: add a migration.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE file_changes (
            run_id TEXT NOT NULL REFERENCES runs, key TEXT NOT NULL, path TEXT NOT NULL,
            old_hash TEXT, old_size INTEGER, old_content BLOB, new_hash TEXT NOT NULL, state TEXT NOT NULL,
            UNIQUE (run_id, key));
INSERT INTO "file_changes" VALUES('20261225-131518-4a46a179','20261225-131518-4a46a179/tool:1.0/22e874a1743aa729f8a94abb73a3ae2b7d134fe7bd16ba82d6df735406d29101','/FOLDER/outputs/result.txt','2314a6ee622b7da4d2fe0806a9b29a9f66ba9f0d5be434610d6f928a9dff772b',4,X'E697A70A','22e874a1743aa729f8a94abb73a3ae2b7d134fe7bd16ba82d6df735406d29101','made');
CREATE TABLE runs (
            id TEXT PRIMARY KEY, task TEXT NOT NULL, options TEXT NOT NULL, ticket TEXT UNIQUE,
            started REAL NOT NULL, status TEXT NOT NULL, ending TEXT);
INSERT INTO "runs" VALUES('20261225-131504-5d0ee213','こんにちは','{"job": "run", "session": "home", "settings": {"model": "gpt-6-luna", "agent": "structured-chat", "tools": ["files"], "tools_dir": [], "mcp": [], "docs": [], "web": false, "yes": false, "no_model": false, "context_tokens": null, "price": null, "max_steps": 20, "timeout": 600.0, "max_cost": null, "output_dir": "/FOLDER/outputs"}, "folder": "/FOLDER"}',NULL,1.79820450450440859789e+09,'done','{"status": "done", "answer": "やあ", "error": null, "exit_code": 0, "claims": [], "can_resume": false}');
INSERT INTO "runs" VALUES('20261225-131518-4a46a179','result.txtに保存','{"job": "run", "session": "home", "settings": {"model": "gpt-6-luna", "agent": "structured-chat", "tools": ["files"], "tools_dir": [], "mcp": [], "docs": [], "web": false, "yes": false, "no_model": false, "context_tokens": null, "price": null, "max_steps": 20, "timeout": 600.0, "max_cost": null, "output_dir": "/FOLDER/outputs"}, "folder": "/FOLDER"}',NULL,1.79820451867055201532e+09,'failed','{"status": "failed", "answer": "", "error": "The model server answered 503: Down for repairs.\nNext: Try again later, or check --model, OPENAI_BASE_URL and OPENAI_API_KEY.", "exit_code": 1, "claims": [], "can_resume": true}');
CREATE TABLE steps (
            run_id TEXT NOT NULL REFERENCES runs, key TEXT NOT NULL, kind TEXT NOT NULL, request TEXT NOT NULL,
            started REAL NOT NULL, seconds REAL, result TEXT, error TEXT, finished INTEGER NOT NULL DEFAULT 0,
            UNIQUE (run_id, key));
INSERT INTO "steps" VALUES('20261225-131504-5d0ee213','session','memo','null',1.79820450451431560522e+09,3.198909759521484375e-02,'[]','null',1);
INSERT INTO "steps" VALUES('20261225-131504-5d0ee213','model:1','model','{"messages": [{"role": "user", "content": "…"}], "max_tokens": 8000}',1.79820451855698466305e+09,5.9653759002685546875e-02,'{"message": {"role": "assistant", "content": "{\"action\": \"Final Answer\", \"action_input\": \"やあ\"}"}, "finish_reason": "stop", "input_tokens": 1000, "output_tokens": 100, "cached_tokens": 0, "cost_usd": 0.00015}','null',1);
INSERT INTO "steps" VALUES('20261225-131518-4a46a179','session','memo','null',1.79820451870155119901e+09,1.087093353271484375e-02,'[{"turn": {"task": "こんにちは", "exchanges": [], "answer": "やあ"}, "memory": {"links": [], "read": [], "named_files": [], "saved_files": [], "stock": {}, "private": false, "last_read": null, "changed": false, "acted": false}}]','null',1);
INSERT INTO "steps" VALUES('20261225-131518-4a46a179','model:1','model','{"messages": [{"role": "user", "content": "…"}], "max_tokens": 8000}',1.79820451885010647776e+09,5.92477321624755859375e-02,'{"message": {"role": "assistant", "content": "```json\n{\"action\": \"write_file\", \"action_input\": {\"file_path\": \"result.txt\", \"text\": \"新\\n\"}}\n```"}, "finish_reason": "stop", "input_tokens": 1000, "output_tokens": 100, "cached_tokens": 0, "cost_usd": 0.00015}','null',1);
INSERT INTO "steps" VALUES('20261225-131518-4a46a179','tool:1.0','tool','{"tool": "write_file", "args": {"file_path": "result.txt", "text": "新\n"}}',1.79820451892986106871e+09,8.62872600555419921875e-02,'{"text": "Saved 2 characters to outputs/result.txt.", "sources": [], "links": [], "private": false, "stock": {}, "evidence": [], "claims": [], "skipped": [], "answer": null, "partial": false, "cut_short": null}','null',1);
INSERT INTO "steps" VALUES('20261225-131518-4a46a179','model:2','model','{"messages": [{"role": "user", "content": "…"}], "max_tokens": 8000}',1.79820451905732107164e+09,4.75113391876220703125e-02,'null','"The model server answered 503: Down for repairs.\nNext: Try again later, or check --model, OPENAI_BASE_URL and OPENAI_API_KEY."',0);
CREATE TABLE turns (
            session TEXT NOT NULL, run_id TEXT NOT NULL, turn TEXT NOT NULL, UNIQUE (session, run_id));
INSERT INTO "turns" VALUES('home','20261225-131504-5d0ee213','{"turn": {"task": "こんにちは", "exchanges": [], "answer": "やあ"}}');
INSERT INTO "turns" VALUES('home','20261225-131518-4a46a179','{"turn": {"task": "result.txtに保存", "exchanges": [{"calls": [{"tool": "write_file", "args": {"file_path": "result.txt", "text": "新\n"}, "id": "call_2_1_0", "problem": null}], "observations": ["Saved 2 characters to outputs/result.txt."], "said": "", "extras": {}}], "answer": ""}, "memory": {"links": [], "read": [], "named_files": ["result.txt"], "saved_files": ["/FOLDER/outputs/result.txt"], "stock": {}, "private": false, "last_read": null, "changed": true, "acted": false}}');
COMMIT;
