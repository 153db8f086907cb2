"""Texts written for the tests. The places, firms and people in them are made up."""

BRIDGE_TITLE = "青川河新大桥建成通车"
BRIDGE = [
    "经过三年施工，连接临江区与南岸新城的青川河新大桥于5月18日上午正式通车，两岸居民过河的时间从40分钟缩短到8分钟。",
    "大桥全长1260米，设有双向六条车道，两侧另建了供行人和自行车使用的通道，桥塔的造型取自当地渔船上的风帆。",
    "市交通局介绍，施工期间正值江豚洄游，建设单位为此调整了水下作业的时段，并在桥墩周围布设了降低噪声的气泡帷幕。",
    "通车当天，不少市民一早便赶到桥头拍照。一位在南岸卖菜的摊主说，过去每天凌晨就得排队等渡船，今后终于可以多睡一会儿。",
    "按照规划，沿河两岸还将陆续建起公交枢纽和滨水公园，运行了半个多世纪的老渡口则会保留下来，改建为一座小型航运博物馆。",
]
LIBRARY_TITLE = "老粮仓改成图书馆 夜间也向读者开放"
LIBRARY = [
    "闲置多年的北门粮仓本周换了身份，成为全县第一座通宵开放的公共图书馆，首批上架的藏书大多来自居民捐赠。",
    "设计师保留了原有的木梁和砖墙，只在屋顶开出一排天窗，让阳光能够照进昔日堆放稻谷的深处。",
    "馆方表示，夜班由退休教师和大学生志愿者轮流值守，备考的年轻人可以免费使用自习座位和热水。",
]
ORCHARD_TITLE = "果农用上无人机给梨树授粉"
ORCHARD = [
    "眼下正是梨花盛开的时节，西坡村的果园上空却多了几架嗡嗡作响的无人机，它们正把掺有花粉的水雾洒向枝头。",
    "合作社算过一笔账，从前十几个人爬梯子忙上一星期的活计，如今半天就能做完，坐果率也没有下降。",
    "农技站提醒种植户，遇到大风或者降雨应当暂停作业，花粉溶液最好现配现用，以免失去活性。",
]
FLASH_TITLE = "东湖隧道恢复双向通行"
FLASH = "记者从市交警支队获悉，因积水封闭的东湖隧道已于今天下午完成排水和清淤，目前恢复双向通行。"

FERRY_TITLE = "Electric ferry begins service across Marlow Sound"
FERRY = [
    "The first battery-powered ferry on Marlow Sound carried its opening load of commuters on Tuesday, making the "
    "crossing in 25 minutes without the diesel rumble that islanders have known for decades.",
    "The vessel holds 300 passengers and recharges at each pier while people board. Harbour officials said the "
    "quieter engines should also disturb fewer of the seals that rest on the northern rocks.",
    "Fares will stay the same until next spring, when the council plans to review the timetable and decide whether "
    "a second boat should replace the ageing car ferry.",
    "Regular travellers gave the trip a cautious welcome. One teacher said she could finally mark homework on "
    "deck, though she missed the smell of the old galley's bacon rolls.",
]
RUSSIAN = (
    "В старом парке на берегу озера открылась оранжерея, где собраны растения из разных уголков мира. "
    "Посетители смогут увидеть цветущие кактусы и попробовать чай из местных трав. По выходным садовники "
    "будут проводить занятия для школьников и рассказывать, как вырастить лимон на подоконнике."
)

HEADER = "点击上方蓝字订阅我们的公众号，每天为您送上身边的新鲜事。"
FOOTER = (
    "免责声明：本站刊载的内容均由合作机构提供，仅供读者参考，不构成任何建议，版权属于原作者。若您认为某篇稿件侵犯了权益，"
    "请把证明材料发给值班编辑，我们会尽快核实并撤下。未获书面授权，请勿转载或摘编。欢迎下载手机客户端，随时收看直播，"
    "也可以扫码加入读者群，向我们提供线索。每周我们会从留言中选出幸运读者，寄送一份小礼物。"
)
# Furniture that uses none of the usual words for it.
PLAIN_FOOTER = (
    "清溪晚报创办于上世纪八十年代，长期扎根社区，记录普通人的日常悲欢，是本地发行量最大的综合性报纸。我们相信细节的力量，"
    "坚持到现场去，把真实的声音带回来。报社大楼位于梧桐路尽头，一层的咖啡角常年对外开放，墙上挂着历年获奖的新闻照片，"
    "路过的朋友不妨进来坐坐，和我们聊聊这座城市正在发生的变化，以及那些值得被记住的人。"
)
LOGIN_WALL = "本内容仅对注册用户开放，请先登录您的账号。还没有账号？现在开通会员，即可继续阅读全文。"
ERROR_PAGE = (
    "Sorry, the page you asked for was not found. It may have moved. Please check the address or try again later."
)


def bulletin(day, tested, found, cured):
    return (
        f"据市卫生部门通报，3月{day}日全市共完成流感样本检测{tested}份，检出阳性{found}例，均为轻症，已安排居家休息。"
        f"当天另有{cured}人康复。各社区门诊运行平稳，药品储备充足。专家建议市民勤洗手、常通风，出现发热症状及时就医。"
    )


def notice(company, amount):
    return (
        f"{company}股份有限公司董事会今日发布公告称，为提高闲置资金的使用效率，{company}拟使用不超过{amount}万元自有资金"
        "购买低风险理财产品，期限为十二个月，额度可以滚动使用。该事项已经董事会审议通过，无需提交股东大会，"
        f"不会影响{company}主营业务的正常开展。"
    )


def dividend(company, cents):
    return (
        f"{company} said its board declared a regular quarterly dividend of {cents} cents a share, payable next month "
        f"to shareholders of record. {company} added that it expects trading in the second half to remain in line "
        "with the guidance it gave at the annual meeting."
    )


SEAWALL_TITLE = "石岬镇开始修建新码头，预计后年完成"
SEAWALL = [
    "石岬镇昨天开始修建新码头，计划用两年时间解决渔船停靠困难的问题。镇政府表示，原有码头已经使用了三十多年，无法满足需要。",
    "新码头将增加十六个泊位，同时建设冷库和交易市场，帮助渔民提高收入。有关部门要求施工单位保护附近的滩涂，减少对候鸟的影响。",
    "很多渔民认为这项工程非常重要，希望能够尽快投入使用。目前，第一批材料已经运到现场，工人正在清理旧的设施。",
]
SYNONYMS = (
    "开始:着手 修建:兴建 预计:估计 完成:竣工 昨天:昨日 计划:打算 解决:处理 困难:不便 问题:难题 表示:透露 已经:早已 "
    "无法:难以 需要:需求 增加:增添 同时:并且 帮助:协助 提高:提升 收入:收益 有关:相关 要求:责成 保护:爱护 附近:周边 "
    "影响:干扰 很多:不少 认为:觉得 非常:十分 重要:要紧 希望:盼望 能够:可以 目前:眼下 清理:清除 居民:住户 施工:动工 "
    "介绍:先容 调整:调剂 保留:留存 规划:筹划 开放:敞开 免费:无偿 使用:利用 提醒:提示 暂停:中止 下降:降低"
)
# Stories of a sentence, under their titles.
BRIEFS = {
    "城西菜场添了公平秤": "城西菜场门口新摆了两台公平秤，顾客发现分量不足，可以当场找管理员补齐差价。",
    "小学操场周末对外开放": "从本月起，实验小学的操场在周末向街坊开放，进门只需登记，宠物不得入内。",
    "环卫工捡到钱包归还失主": "一位环卫工清晨在花坛边捡到钱包，在寒风里等了半晌，终于把它交还给赶来的失主。",
    "古樟树装上了避雷针": "村口那棵古樟曾两度遭到雷击，林业员昨日给它装上避雷针，还修补了树干上的空洞。",
    "末班公交推迟半小时": "为方便下夜班的工人回家，开往纺织厂的末班公交推迟半小时发车，票价保持不变。",
    "社区食堂推出半份菜": "梧桐社区食堂推出半份菜，独居老人花一半的钱就能多尝几样，剩饭也明显少了。",
    "消防员救下屋顶小猫": "一只小猫困在仓库屋顶叫了整夜，消防员架起梯子把它抱下来，随后被店主收养。",
    "邮局代寄毕业生行李": "邮局把柜台搬进了校园，毕业生在宿舍楼下就能打包行李，纸箱和胶带都不收钱。",
}


def warning(place, weather):
    return (
        f"{place}气象台今天上午发布{weather}橙色预警信号，预计未来六小时内，全市大部分地区将受到明显影响，"
        "请有关单位做好防范准备，市民尽量减少外出，驾驶人员注意路况变化。"
    )


def outage(estate, day):
    return (
        f"因线路检修，供电所定于6月{day}日上午对{estate}小区停电，预计当天傍晚恢复。请各位住户提前做好准备，"
        "关闭家中电器，不要乘坐电梯。如遇雨天，检修顺延，由此带来的不便敬请谅解。"
    )


def prime_rate(bank, moves, rate):
    return (
        f"{bank} said it {moves} its prime lending rate to {rate} pct, effective immediately. The bank said the "
        "change reflects the cost of funds in the money market, and that rates on existing fixed loans are unaffected."
    )
