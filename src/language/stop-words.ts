const listOf = (words: string) => words.split(/\s+/);

/** Grammar and courtesy, written as `fold` leaves them. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  listOf(`a about also am an and any anybody anyone anything are as at be because been being both but by can cannot
  could did do does doing done during each either else for from get gets getting got had has have having he hello her
  here hers hey hi him his how i if in into is it its itself just know many me might mine much must my myself need no
  nor not of ok okay on onto or our ours please regarding s shall she should so some somebody someone something such
  tell than thank thanks that the their theirs them then there these they this those to too toward towards upon us very
  was we were what when where whether which while who whom whose why will with would you your yours
  的 了 是 在 和 与 吗 嗎 呢 吧 有 我 你 我们 我們 这 這 那 请 請 请问 請問 什么 什麼 多少 怎么 怎麼 如何 哪里 哪裡 谁 誰
  何 いくら ください ですか でしょう について 무엇 뭐 어디 언제 누구 얼마 어떻게
  ที่ ของ และ คือ เป็น ใน มี ได้ ไหม อะไร เท่าไร เท่าไหร่ ครับ ค่ะ คะ`),
);

/** These mostly frame a request ("explain what Sam said about…"), but can be its subject, so they count a little. */
export const REQUEST_WORDS: readonly string[] = listOf(
  `ask believe describe discuss explain feel felt find give happen help let like look mean mention opinion remember
  remind said say show summarise summarize summary talk think thought told understand want wonder`,
);
