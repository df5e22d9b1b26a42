//! Reduces a note's prose to the ideas in it, so that two wordings can be compared.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_segmentation::UnicodeSegmentation;

use crate::text::listed;

const ENGLISH_FILLER: &str = "a about after again all already also an and any anyone are as at be \
    because been before being both but by can could do does each either even ever every for from \
    get gets has have here how i if in instead into is it it's its itself just let make makes may \
    might more much must need needs no not now of on once one only onto or other out over own \
    rather same should since so some someone still such than that the their them then there these \
    they this those through to too two under up use uses was way we well were what when whenever \
    where which while who whoever will with without would yet you your";
const SPANISH_FILLER: &str = "a además ahora al algo alguien así aunque cada como con cual \
    cualquier cuando de debe deben debería del desde donde dos e el ella ellos en entre es esa ese \
    eso esta este esto está están ha hace hacer hay la las le lo los lugar más mismo misma ni no o \
    para pero por porque puede que qué se ser si sigue sin solo sobre son su sus sólo también tiene \
    todo todos u un una uno vez y ya";
const CHINESE_FILLER: &str = "的了和与與在是也就都把被会會这這那个個中里裡时時并並而但或及";

/// Words of advice that fit any code, and so point at none.
const GENERIC: &str = "data state value values result results code file files function item list \
    source main index name type test error change update check app lib mod utils new set structure";

/// Each entry is one idea that notes express in many ways, in English and Spanish, and in Chinese.
const SYNONYMS: [(&str, &str); 15] = [
    (
        "duplicate copy mirror repeat redundant twice second restate duplica copia repite repetir",
        "重复 重複 副本 两份 兩份 冗余 冗餘 复制 複製 另存",
    ),
    (
        "derive compute calculate recompute demand deriva derívalo calcula calcúlalo calcularse",
        "计算 計算 推导 推導 派生 算出 现算 現算 得出",
    ),
    (
        "stale drift diverge disagree wrong mismatch inconsistent outdated incorrect desync \
         obsoleto desactualizado incorrecto divergen desincroniza erróneo",
        "不一致 过期 過期 过时 過時 出错 出錯 错误 錯誤 对不上 對不上",
    ),
    ("delete deletion remove removal drop elimina borra quita", "删除 刪除 移除 去掉 删掉 刪掉"),
    (
        "store hold held keep kept cache save maintain guarda almacena mantiene",
        "保存 存储 儲存 缓存 快取",
    ),
    (
        "forget forgot miss omit remember olvida recordar acordarse",
        "忘记 忘記 漏掉 遗漏 遺漏 记得 記得",
    ),
    (
        "update adjust bump refresh modify mutate sync reset clear actualiza ajusta modifica",
        "更新 修改 维护 維護",
    ),
    ("hand manual manually mano manualmente", "手动 手動 手工"),
    ("reappear return back resurrect revive reaparece vuelve", "重新出现 重新出現 复活 復活"),
    (
        "special hardcode hardcoded particular specific especial concreto",
        "特判 特例 硬编码 寫死 写死",
    ),
    ("state status combination estado", "状态 狀態 组合 組合"),
    ("flag boolean bool bandera booleano indicador", "标志 標誌 旗標 布尔 布林"),
    ("invalid impossible illegal contradictory inválido imposible", "非法 无效 無效 矛盾"),
    ("order first sequence earlier orden primero antes", "顺序 順序 之前 先调用 先呼叫"),
    ("record log track queue registra anota", "记录 記錄 日志 日誌"),
];

/// An idea's name is its first English word.
static IDEAS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let mut ideas = HashMap::new();
    for algorithm in [Algorithm::English, Algorithm::Spanish] {
        let stemmer = Stemmer::create(algorithm);
        for (words, _) in SYNONYMS {
            ideas.extend(
                words.split(' ').map(|word| (stemmer.stem(word).into_owned(), idea(words))),
            );
        }
    }
    ideas
});

fn idea(words: &str) -> &str {
    words.split(' ').next().unwrap_or(words)
}

pub(super) fn is_generic(word: &str) -> bool {
    let word = word.to_lowercase();
    listed(GENERIC, &word) || listed(ENGLISH_FILLER, &word)
}

/// Stems for scripts that have spaces, and pairs of characters for those that have none.
pub(super) fn ideas(prose: &str) -> BTreeSet<String> {
    let mut prose = prose.to_lowercase();
    for (words, chinese) in SYNONYMS {
        for phrase in chinese.split(' ') {
            prose = prose.replace(phrase, &format!(" {} ", idea(words)));
        }
    }
    let words: Vec<&str> = prose.unicode_words().filter(|it| !it.contains(is_unspaced)).collect();
    let count = |filler| words.iter().filter(|word| listed(filler, word)).count();
    let (filler, algorithm) = if count(SPANISH_FILLER) > count(ENGLISH_FILLER) {
        (SPANISH_FILLER, Algorithm::Spanish)
    } else {
        (ENGLISH_FILLER, Algorithm::English)
    };
    let stemmer = Stemmer::create(algorithm);
    let stems = words.iter().filter(|word| !listed(filler, word)).map(|word| {
        let stem = stemmer.stem(word);
        IDEAS.get(&*stem).map_or_else(|| stem.to_string(), |idea| (*idea).to_owned())
    });
    let runs = prose.split(|c| !is_unspaced(c) || CHINESE_FILLER.contains(c));
    let pairs = runs.flat_map(|run| run.chars().zip(run.chars().skip(1)));
    stems.chain(pairs.map(|(a, b)| String::from_iter([a, b]))).collect()
}

/// Chinese characters and Japanese kana.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
