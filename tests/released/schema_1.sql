-- The sample, its results and two rulings (7 and 8 different, 9 and 10 the same), as release 0.1.0 stored them.
CREATE TABLE `articles` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `title` text,
  `content` longtext,
  `url` text,
  `published_at` datetime DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=11 DEFAULT CHARSET=utf8mb4;
INSERT INTO articles VALUES (1, '有轨电车一号线开通运营', '连接火车站与大学城的有轨电车一号线于4月12日开通运营，全程14公里，设站18座，单程票价3元。\n列车在车站利用乘客上下车的间隙快速充电，沿线因此不必架设电线，老城区的梧桐树也得以全部保留。\n运营公司表示，开通初期每8分钟发车一班，首月对学生和老人免费，周末还允许乘客携带折叠自行车上车。\n家住城北的一位教师试乘后说，从前上班要换两次公交，现在坐着看完一份报纸就到了，车厢里安静得能听见翻页声。\n据介绍，通往机场的二号线已经完成选线，计划明年春天动工，建成后两条线路可以在市民广场同站换乘。', NULL, '2024-04-12 08:00:00');
INSERT INTO articles VALUES (2, '不架电线的电车来了，首月学生免费', '<p>连接火车站与大学城的有轨电车一号线于4月12日开通运营，全程14公里，设站18座，单程票价3元。</p><p>列车在车站利用乘客上下车的间隙快速充电，沿线因此不必架设电线，老城区的梧桐树也得以全部保留。</p><p>运营公司表示，开通初期每8分钟发车一班，首月对学生和老人免费，周末还允许乘客携带折叠自行车上车。</p><p>家住城北的一位教师试乘后说，从前上班要换两次公交，现在坐着看完一份报纸就到了，车厢里安静得能听见翻页声。</p><p>据介绍，通往机场的二号线已经完成选线，计划明年春天动工，建成后两条线路可以在市民广场同站换乘。</p><script>count()</script><p>责任编辑：值班室。版权所有，转载请注明来源。</p>', NULL, '2024-04-12 09:30:00');
INSERT INTO articles VALUES (3, '有軌電車一號線開通營運', '連接火車站與大學城的有軌電車一號線於4月12日開通運營，全程14公里，設站18座，單程票價3元。\n列車在車站利用乘客上下車的間隙快速充電，沿線因此不必架設電線，老城區的梧桐樹也得以全部保留。\n運營公司表示，開通初期每8分鐘發車一班，首月對學生和老人免費，週末還允許乘客攜帶摺疊自行車上車。\n家住城北的一位教師試乘後說，從前上班要換兩次公交，現在坐著看完一份報紙就到了，車廂裡安靜得能聽見翻頁聲。\n據介紹，通往機場的二號線已經完成選線，計劃明年春天動工，建成後兩條線路可以在市民廣場同站換乘。', NULL, '2024-04-12 11:05:00');
INSERT INTO articles VALUES (4, '快讯：有轨电车一号线今日开通', '连接火车站与大学城的有轨电车一号线于4月12日开通运营，全程14公里，设站18座，单程票价3元。\n列车在车站利用乘客上下车的间隙快速充电，沿线因此不必架设电线，老城区的梧桐树也得以全部保留。', NULL, '2024-04-12 12:00:00');
INSERT INTO articles VALUES (5, '4月12日空气质量通报', '市生态环境局通报，4月12日全市空气质量指数为58，细颗粒物平均浓度为每立方米31微克，全市共有9个监测站点达到优良水平。预计明天扩散条件总体较好，市民可以正常安排户外活动，敏感人群外出时请注意防护。', NULL, '2024-04-12 18:00:00');
INSERT INTO articles VALUES (6, '4月13日空气质量通报', '市生态环境局通报，4月13日全市空气质量指数为73，细颗粒物平均浓度为每立方米44微克，全市共有7个监测站点达到优良水平。预计明天扩散条件总体较好，市民可以正常安排户外活动，敏感人群外出时请注意防护。', NULL, '2024-04-13 18:00:00');
INSERT INTO articles VALUES (7, 'Record honey harvest in the Tarn valley', 'Beekeepers in the Tarn valley have gathered their largest honey harvest in 20 years, after a mild spring kept the heather in flower for weeks longer than usual.\nThe growers\' co-operative weighed in 46 tonnes from about 900 hives. Its members credit the farmers who agreed to leave their field margins unmown, which gave the colonies food early in the year.\nMost of the crop will be sold at local markets, though a bakery chain has asked for a standing order. The co-operative plans to spend the surplus on a shared bottling room and on evening classes for beginners.', NULL, '2024-04-14 07:00:00');
INSERT INTO articles VALUES (8, 'Mild spring brings Tarn valley a record honey crop', 'Beekeepers in the Tarn valley have brought in their largest honey harvest in 20 years, after a mild spring kept the heather in flower for weeks longer than usual.\nThe growers\' co-operative weighed in 48 tonnes from about 900 hives. Its members credit the farmers who agreed to leave their field margins unmown, which gave the colonies food early in the year.\nMost of the crop will be sold at local markets, though a bakery chain has asked for a standing order. The co-operative plans to spend the surplus on a shared bottling room and on evening classes for beginners.', NULL, '2024-04-14 10:20:00');
INSERT INTO articles VALUES (9, 'Ashby Tools sets interim dividend', 'Ashby Tools said its directors approved an interim dividend of 4 pence a share, to be paid in June to holders on the register at the end of May. Ashby Tools added that orders since the start of the year have been in line with its forecasts.', NULL, '2024-04-15 07:00:00');
INSERT INTO articles VALUES (10, 'Penmoor Dairies sets interim dividend', 'Penmoor Dairies said its directors approved an interim dividend of 7 pence a share, to be paid in June to holders on the register at the end of May. Penmoor Dairies added that orders since the start of the year have been in line with its forecasts.', NULL, '2024-04-15 07:30:00');
CREATE TABLE `dedup_state` (
  `id` tinyint NOT NULL,
  `schema_version` int NOT NULL,
  `source` varchar(255) NOT NULL,
  `key_type` varchar(255) NOT NULL,
  `settings` text NOT NULL,
  `salt` bigint NOT NULL,
  `generation` bigint NOT NULL DEFAULT '0',
  `settled` bigint NOT NULL DEFAULT '0',
  `counts` text,
  `checked_at` datetime(3) DEFAULT NULL,
  `failure` text,
  `due_at` datetime(3) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO dedup_state VALUES (1, 1, 'articles', 'bigint', '{\"method\": 1, \"id_column\": \"id\", \"content_column\": \"content\", \"title_column\": \"title\", \"date_column\": \"published_at\", \"encoding\": \"\", \"threshold\": 0.5, \"keywords\": 20, \"user_dictionary\": \"\", \"stop_words\": \"\"}', 2525800002940579758, 3, 3, '{\"articles\": 10, \"groups\": 2, \"duplicates\": 3, \"ok\": 10, \"empty\": 0, \"no_text\": 0, \"too_large\": 0, \"undecodable\": 0}', '2027-01-05 10:36:09.435000', NULL, NULL);
CREATE TABLE `dedup_articles` (
  `article_id` bigint NOT NULL,
  `original_id` bigint NOT NULL,
  `status` varchar(16) NOT NULL DEFAULT 'ok',
  `simhash` bigint unsigned DEFAULT NULL,
  `published_microseconds` bigint DEFAULT NULL,
  `source_checksum` int unsigned NOT NULL DEFAULT '0',
  `generation` bigint NOT NULL DEFAULT '0',
  `sketch` mediumblob,
  PRIMARY KEY (`article_id`),
  KEY `original_id` (`original_id`),
  KEY `generation` (`generation`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO dedup_articles VALUES (1, 1, 'ok', 6946099839888487885, 1712908800000000, 1181513778, 1, X'60cf0f026417b9038779370af6198f0e4fe9551638e36c1e107b63250a465028ce4baa29c506de3163abd743e134af4acfe3f54fe2b0845291c4fc532c38285b0835d3671ae54a6e8832d874f509a87bd1e6ad7e087062906c197293dbe49d93');
INSERT INTO dedup_articles VALUES (2, 1, 'ok', 16169470782055347687, 1712914200000000, 3584458753, 1, X'60cf0f026417b9038779370af6198f0e4fe9551638e36c1e107b63250a465028ce4baa29e938c729c506de3163abd743da29c547e134af4acfe3f54fe2b0845291c4fc532c38285b2e981f5d0835d3671ae54a6e8832d874f509a87bd1e6ad7e');
INSERT INTO dedup_articles VALUES (3, 1, 'ok', 6946099839888487911, 1712919900000000, 781824963, 1, X'60cf0f026417b9038779370af6198f0e4fe9551638e36c1e107b63250a465028ce4baa29c506de3163abd743e134af4acfe3f54fe2b0845291c4fc532c38285b0835d3671ae54a6e8832d874f509a87bd1e6ad7e087062906c197293dbe49d93');
INSERT INTO dedup_articles VALUES (4, 4, 'ok', 16173976249458392544, 1712923200000000, 872792579, 1, X'6417b9034fe9551638e36c1ec506de31cfe3f54fe2b08452f509a87b087062906c197293dbe49d934e559995b4b7e89809fb9999a4b5279a9ab4f39aa7efc99df5b8d39d00752c9e550bf49e385a5b9f8efff7a05bcb2da19cee56a4fce98ca7');
INSERT INTO dedup_articles VALUES (5, 5, 'ok', 2699561902482544127, 1712944800000000, 2623533139, 1, X'1fcc521b5721f834e41ce33eb70eb1471d40364c80772151da1c8652fc8791535806fc71e6e05e93d50c729469926d95eda28e95f6950b9669223897c146bd9854b45c99a31d3a9c5de9ba9de00e5b9e5f36e49f75ba4ca0ad44eca0c8af15a2');
INSERT INTO dedup_articles VALUES (6, 6, 'ok', 11850735606674441727, 1713031200000000, 1552634744, 1, X'1fcc521b5721f834b70eb1471d40364c5484764cda1c8652fc8791535806fc71c6e9b692e6e05e93d50c729469926d95f6950b96c146bd9854b45c99a31d3a9ce1920c9d5de9ba9de00e5b9e5f36e49fad44eca09237dda1c8af15a222fc43a2');
INSERT INTO dedup_articles VALUES (7, 7, 'ok', 253138649346000132, 1713078000000000, 3111569359, 1, X'5aa41004b05e6a0ca065341407e4211ec41f2421a23a6c335dc39440e2e9144cd776f0909e8d7991b259c3916a7e5d92cc216e93db78e693edce3495220e889537e4379627640e97d5caf99741d1179975f9cb9abd42639c8f7f679e0bfb409f');
INSERT INTO dedup_articles VALUES (8, 8, 'ok', 253279386297484309, 1713090000000000, 3290832681, 1, X'5aa41004b05e6a0ca065341407e4211ec41f2421a23a6c335dc39440e2e9144c1af8a371d776f0909e8d7991b259c3916a7e5d92cc216e93db78e693edce3495220e889537e4379627640e97d5f58297d5caf99741d1179975f9cb9a8f7f679e');
INSERT INTO dedup_articles VALUES (9, 9, 'ok', 3496693155366963022, 1713164400000000, 1113803570, 1, X'3362ef203995e5218eb02e27f754fe2e85a5e46d384228780fbbdf93286467981999039c30fe189d1def9ea36e88afa5cab5bca812bf38ad9ead20b50271f8b520273fb618a636b9ae8909c11d0d90c2a0749ec38b7b88c4e90704cc8fc46bcc');
INSERT INTO dedup_articles VALUES (10, 9, 'ok', 12003990500516433484, 1713166200000000, 1154039620, 1, X'45b972063362ef203995e5218eb02e27f754fe2e112e076e42c25a93286467981999039c30fe189db65d92a3cab5bca812bf38ad9a875db10876c9b29ead20b50271f8b5f2d7a3b618a636b96a739ebbae8909c1a0749ec38b7b88c49e5b55c8');
CREATE TABLE `dedup_links` (
  `link_id` bigint NOT NULL AUTO_INCREMENT,
  `article_id` bigint NOT NULL,
  `duplicate_of` bigint NOT NULL,
  `kind` varchar(8) NOT NULL,
  `score` double NOT NULL,
  `coverage` double NOT NULL,
  `hamming` tinyint NOT NULL,
  `euclidean` double NOT NULL,
  `manhattan` double NOT NULL,
  `pearson` double NOT NULL,
  `cosine` double NOT NULL,
  `tanimoto` double NOT NULL,
  `jaccard` double NOT NULL,
  `lcs` double NOT NULL,
  `edit` double NOT NULL,
  `levenshtein` double NOT NULL,
  `marked` tinyint(1) NOT NULL,
  PRIMARY KEY (`link_id`),
  KEY `article_id` (`article_id`),
  KEY `duplicate_of` (`duplicate_of`),
  KEY `marked` (`marked`)
) ENGINE=InnoDB AUTO_INCREMENT=9 DEFAULT CHARSET=utf8mb4;
INSERT INTO dedup_links VALUES (1, 2, 1, 'near', 0.9705180689303963e0, 0.9875833520092612e0, 9, 0.8060608066194259e0, 0.6439480201608649e0, 0.3070392860586529e0, 0.9244975868338186e0, 0.8568581901291128e0, 0.943089430894309e0, 1.0e0, 0.961038961038961e0, 0.961038961038961e0, 0);
INSERT INTO dedup_links VALUES (2, 3, 1, 'exact', 1.0e0, 1.0e0, 3, 0.8413051112977071e0, 0.2635523193310714e0, 0.3403092679935282e0, 0.9559299167913027e0, 0.9154205293263945e0, 0.9333333333333333e0, 1.0e0, 1.0e0, 1.0e0, 0);
INSERT INTO dedup_links VALUES (3, 4, 1, 'excerpt', 0.9790759272556888e0, 1.0e0, 14, 0.47343266253379135e0, 5.677678499501934e0, -0.2902988346347223e0, 0.6125018849069506e0, 0.30114676106338134e0, 0.3879310344827586e0, 1.0e0, 0.5631067961165048e0, 0.5631067961165048e0, 0);
INSERT INTO dedup_links VALUES (8, 10, 9, 'near', 1.0e0, 0.9125964009337427e0, 15, 0.36087056409300333e0, 3.5421533341925926e0, -0.614678899082569e0, 0.7241379310344829e0, 0.5675675675675677e0, 0.85e0, 0.9214659685863874e0, 0.9307692307692308e0, 0.9025641025641026e0, 1);
CREATE TABLE `dedup_sizes` (
  `original_id` bigint NOT NULL,
  `size` int NOT NULL,
  PRIMARY KEY (`original_id`),
  KEY `size` (`size`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO dedup_sizes VALUES (9, 2);
INSERT INTO dedup_sizes VALUES (1, 3);
CREATE TABLE `dedup_marks` (
  `mark_id` bigint NOT NULL AUTO_INCREMENT,
  `first_id` text COLLATE utf8mb4_bin NOT NULL,
  `second_id` text COLLATE utf8mb4_bin NOT NULL,
  `ruling` varchar(9) COLLATE utf8mb4_bin NOT NULL,
  `marked_at` datetime NOT NULL,
  PRIMARY KEY (`mark_id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO dedup_marks VALUES (1, '7', '8', 'different', '2027-01-05 10:36:08');
INSERT INTO dedup_marks VALUES (2, '9', '10', 'same', '2027-01-05 10:36:09');
CREATE TABLE `dedup_runs` (
  `run_id` bigint NOT NULL AUTO_INCREMENT,
  `started_at` datetime(3) NOT NULL,
  `finished_at` datetime(3) DEFAULT NULL,
  `outcome` varchar(11) NOT NULL,
  `articles_read` bigint NOT NULL DEFAULT '0',
  `articles_deleted` bigint NOT NULL DEFAULT '0',
  `not_compared` bigint NOT NULL DEFAULT '0',
  `bad_dates` bigint NOT NULL DEFAULT '0',
  `pairs_checked` bigint NOT NULL DEFAULT '0',
  `links_written` bigint NOT NULL DEFAULT '0',
  `capped` bigint NOT NULL DEFAULT '0',
  `error` text,
  PRIMARY KEY (`run_id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4;
INSERT INTO dedup_runs VALUES (1, '2027-01-05 10:36:06.858000', '2027-01-05 10:36:07.650000', 'ok', 10, 0, 0, 0, 6, 4, 0, NULL);
INSERT INTO dedup_runs VALUES (2, '2027-01-05 10:36:07.935000', '2027-01-05 10:36:08.542000', 'ok', 0, 0, 0, 0, 1, 0, 0, NULL);
INSERT INTO dedup_runs VALUES (3, '2027-01-05 10:36:08.791000', '2027-01-05 10:36:09.433000', 'ok', 0, 0, 0, 0, 2, 1, 0, NULL);
CREATE SQL SECURITY INVOKER VIEW dedup_groups AS SELECT original_id, size FROM dedup_sizes;
