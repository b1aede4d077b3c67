// Totals, for display while cards are still landing. The server's own decide every result.

/** @param {Card} card the rank that the rules see: any ten-value card is T */
export function cardValue(card) {
  return "JQK".includes(card[0]) ? "T" : card[0];
}

/** @param {(Card | null)[]} cards */
export function total(cards) {
  const values = cards.flatMap((card) => (card ? ["A23456789T".indexOf(cardValue(card)) + 1] : []));
  const hard = values.reduce((sum, value) => sum + value, 0);
  const soft = values.includes(1) && hard <= 11;
  return { points: soft ? hard + 10 : hard, soft };
}

/** `7 / 17` while the ace can still go either way. @param {(Card | null)[]} cards @param {boolean} isFinal */
export function totalText(cards, isFinal) {
  const { points, soft } = total(cards);
  return soft && !isFinal && points < 21 ? `${points - 10} / ${points}` : String(points);
}

/** @param {(Card | null)[]} cards */
export function isTwoCard21(cards) {
  return cards.length === 2 && total(cards).points === 21;
}
