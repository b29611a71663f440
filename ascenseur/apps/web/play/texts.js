// The table's texts, each in English, French and Russian.
import { translator } from "common/language.js";
import { COMMON } from "common/texts.js";

export const t = translator({
  ...COMMON,

  // Setting up a game.
  you: ["You", "Vous", "Вы"],
  menu: ["Menu", "Menu", "Меню"],
  yourPlace: ["Your seat", "Votre place", "Ваше место"],
  opponent: ["Opponent {n}", "Adversaire {n}", "Соперник {n}"],
  deal: ["Deal", "Distribuer", "Сдать карты"],
  keeper: [
    "Keep score for real cards",
    "Compter les points d’une vraie partie",
    "Вести счёт настоящей игры",
  ],

  // Cards, bids and tricks.
  rankSigns: ["J Q K A", "V D R A", "В Д К Т"],
  rankNames: ["jack queen king ace", "valet dame roi as", "валет дама король туз"],
  cardName: ["{rank} of {suit}", "{rank} de {suit}", "{rank}, {suit}"],
  hiddenCard: ["A hidden card", "Une carte cachée", "Закрытая карта"],
  yourHand: ["Your hand", "Votre main", "Ваши карты"],
  yourBid: ["Your bid", "À vous d’annoncer", "Ваш заказ"],
  yourCard: ["Your card", "À vous de jouer", "Ваш ход"],
  bidShort: ["Bid", "Pari", "Заказ"],
  led: ["Led: {card}", "Entame : {card}", "Заход: {card}"],
  notBid: ["you may not bid {n}", "{n} est interdit", "{n} нельзя"],
  bidsSealed: ["The bids are sealed", "Les annonces sont secrètes", "Заказы закрыты"],
  tricksOfBid: ["Tricks out of the bid", "Plis sur l’annonce", "Взятки из заказа"],
  takes: ["{name} takes the trick", "{name} fait le pli", "Взятку берёт {name}"],
  youTake: ["You take the trick", "Vous faites le pli", "Ваша взятка"],
  lastTrick: ["The last trick", "Le dernier pli", "Последняя взятка"],
  outcome: [
    "You bid {bid} and took {won}: {points}",
    "Annoncé {bid}, fait {won} : {points}",
    "Заказ {bid}, взято {won}: {points}",
  ],
  youWin: ["You win!", "Vous gagnez !", "Вы победили!"],
  nextRound: ["Next round", "Manche suivante", "Дальше"],

  // Hints.
  hint: ["Hint", "Conseil", "Совет"],
  hintToWin: ["To win", "Pour gagner", "Для победы"],
  winHintLegend: [
    "Your chance of winning, in %. The best move makes the bid {percent}% of the time.",
    "Chances de gagner la partie, en %. Le meilleur coup réussit à {percent} %.",
    "Шансы выиграть партию, в %. Лучший ход сыграет в {percent}% случаев.",
  ],
  hintLegend: [
    "Expected points. The best move makes the bid {percent}% of the time.",
    "Points espérés. Le meilleur coup réussit à {percent} %.",
    "Ожидаемые очки. Лучший ход сыграет в {percent}% случаев.",
  ],
  settledHintLegend: [
    "Your chance of winning is {percent}% whatever you do, so these are points.",
    "Quoi que vous fassiez, vos chances sont de {percent} %. Voici donc les points.",
    "При любом ходе шансы на победу — {percent}%, поэтому показаны очки.",
  ],

  // The review of mistakes, and the rating.
  reviewRound: ["Review the round", "Revoir la manche", "Разбор раунда"],
  reviewGame: ["Review the game", "Revoir la partie", "Разбор игры"],
  tapToReview: [
    "Tap a round to review it.",
    "Touchez une manche pour la revoir.",
    "Нажмите на раунд, чтобы разобрать его.",
  ],
  mistakeHeading: [
    "{n} of {all}: lost {lost} points",
    "{n} sur {all} : perte de {lost}",
    "{n} из {all}: потеряно {lost}",
  ],
  betterBid: [
    "You bid {made}, but {best} was better.",
    "Vous avez annoncé {made}, mais {best} valait mieux.",
    "Вы заказали {made}. Лучше было {best}.",
  ],
  betterCard: [
    "You played {made}, but {best} was better.",
    "Vous avez joué {made}, mais {best} valait mieux.",
    "Вы сыграли {made}. Лучше было {best}.",
  ],
  overbid: ["An overbid", "Annonce trop haute", "Заказ завышен"],
  underbid: ["An underbid", "Annonce trop basse", "Заказ занижен"],
  leading: ["Leading", "À l’entame", "Заход"],
  following: ["Following suit", "En fournissant", "Ход в масть"],
  outOfSuit: ["Ruffing or discarding", "Coupe ou défausse", "Козырь или снос"],
  needMore: [
    "with {n} trick to get|with {n} tricks to get",
    "avec {n} pli à faire|avec {n} plis à faire",
    "нужна ещё {n} взятка|нужно ещё {n} взятки|нужно ещё {n} взяток",
  ],
  needNoMore: ["with the bid made", "contrat atteint", "заказ уже набран"],
  tookTooMany: ["with too many tricks", "avec trop de plis", "уже перебор"],
  rating: [
    "Compared with {baseline}: {mean} points a round",
    "Par rapport à {baseline} : {mean} pt par manche",
    "По сравнению с {baseline}: {mean} очка за раунд",
  ],
  interval: ["95%: {low} to {high}", "à 95 % : de {low} à {high}", "95%: от {low} до {high}"],
  luck: [
    "You scored {score}: par {par}, skill {skill}, luck {luck}.",
    "Votre score de {score} : référence {par}, jeu {skill}, chance {luck}.",
    "Ваш счёт {score}: норма {par}, игра {skill}, удача {luck}.",
  ],
  parNote: [
    "Par is the average of {baseline} in your seat.",
    "La référence est la moyenne du bot {baseline} à votre place.",
    "Норма — средний счёт {baseline} на вашем месте.",
  ],
  tooFewRounds: [
    "Too few rounds to rate your play: it takes {n}.",
    "Trop peu de manches pour noter votre jeu : il en faut {n}.",
    "Для оценки игры мало раундов: нужно {n}.",
  ],
  ownRoundsOnly: [
    "Only the rounds that you played yourself count: {n} of {all}.",
    "Seules comptent les manches jouées par vous : {n} sur {all}.",
    "Учтены только раунды, сыгранные вами: {n} из {all}.",
  ],
  noOwnRounds: [
    "You played no whole round yourself, so there is no rating.",
    "Vous n’avez joué aucune manche entière : il n’y a pas de note.",
    "Вы не сыграли ни одного раунда целиком, поэтому оценки нет.",
  ],
  ownMovesOnly: [
    "The moves that others made in your seat are left out.",
    "Les coups joués par d’autres à votre place ne sont pas jugés.",
    "Ходы, сделанные за вас другими, не разбираются.",
  ],
  approximate: [
    "This is approximate, as {baseline} stood in for some opponents.",
    "C’est approximatif, car {baseline} a remplacé certains adversaires.",
    "Оценка приблизительна: некоторых соперников заменил {baseline}.",
  ],
  ratingComes: ["Working out your rating…", "Calcul de votre niveau…", "Считаем ваш рейтинг…"],
  noMistakes: ["No clear mistake", "Aucune erreur nette", "Явных ошибок нет"],
  reviewNote: [
    "Judged by what you could see, not by how the cards lay.",
    "Jugé sur ce que vous pouviez voir, non sur la donne.",
    "Оценка по тому, что вы видели, а не по раскладу.",
  ],
  previous: ["Previous decision", "Décision précédente", "Предыдущее решение"],
  next: ["Next decision", "Décision suivante", "Следующее решение"],
  backToGame: ["Back to the game", "Retour au jeu", "К игре"],

  // The menu, and the end of a game.
  download: ["Download it", "Télécharger", "Скачать запись"],
  pace: ["Pace", "Rythme", "Темп"],
  slow: ["Slow", "Lent", "Медленный"],
  normal: ["Normal", "Normal", "Обычный"],
  fast: ["Fast", "Rapide", "Быстрый"],
  tryAgain: ["Try again", "Réessayer", "Повторить"],
  youShare: [
    "You share the win with {names}",
    "Vous gagnez ex æquo avec {names}",
    "Побеждаете вы и {names}",
  ],

  // Why a card may not be played. The key is `duty_` and a value of `duty` or of `trump_lead`.
  duty_follow: ["You must follow in {suit}", "Il faut fournir à {suit}", "Нужно в масть: {suit}"],
  duty_trump: ["You must play a trump", "Il faut couper", "Нужно козырем"],
  duty_beat: ["You must beat the best card", "Il faut monter", "Нужно перебить"],
  duty_broken: [
    "No trump may be led until one is played",
    "Pas d’entame à l’atout avant une coupe",
    "С козыря нельзя, пока козырь не сыгран",
  ],
  duty_last: [
    "No trump may be led while you hold another suit",
    "Pas d’entame à l’atout avec une autre couleur en main",
    "С козыря нельзя, пока есть другая масть",
  ],

  // Notes on the rules.
  dealerHolds: ["in the dealer’s hand", "en main du donneur", "на руке у сдающего"],
  doesNotFit: [
    "With {players} players and {deck} cards, a hand has from 1 to {most}.",
    "À {players} joueurs avec {deck} cartes, une main en compte de 1 à {most}.",
    "Игроков: {players}, карт: {deck}. На руках может быть от 1 до {most}.",
  ],

  // Games that are set aside, ended or reopened.
  gameIsOn: ["A game is being played", "Une partie est en cours", "Игра ещё идёт"],
  setAsideNote: [
    "The game being played will be set aside. You can open it again under New game.",
    "La partie en cours sera mise de côté. Vous pourrez la rouvrir depuis Nouvelle partie.",
    "Текущая игра будет отложена. Её можно открыть снова в разделе «Новая игра».",
  ],
  reopenNote: [
    "It goes on where it stopped.",
    "Elle reprend où elle en était.",
    "Игра продолжится.",
  ],
  earlierGames: ["Earlier games", "Parties précédentes", "Прежние игры"],
  finished: ["Finished", "Terminée", "Окончена"],
  nameTheBots: [
    "To open it, start the server with these bots, if you trust them:",
    "Pour l’ouvrir, lancez le serveur avec ces bots, s’ils sont sûrs :",
    "Чтобы открыть её, запустите сервер с этими ботами, если доверяете им:",
  ],
  endGame: ["End the game", "Arrêter la partie", "Остановить игру"],
  toNextGame: ["To the next game", "Partie suivante", "К следующей игре"],
  hints: ["Hints", "Conseils", "Советы"],
  allowed: ["Allowed", "Permis", "Разрешены"],
  off: ["Off", "Désactivés", "Отключены"],
  hintsOff: ["Turn hints off", "Désactiver les conseils", "Отключить советы"],
  hintsOn: ["Turn hints on", "Activer les conseils", "Включить советы"],

  // Friends who join, or wait for a seat.
  host: ["Host", "Hôte", "Хозяин"],
  aFriend: ["A friend", "Un ami", "Друг"],
  yourName: ["Your name", "Votre nom", "Ваше имя"],
  joinTable: ["Join", "Rejoindre", "За стол"],
  takeSeat: ["Take the seat", "Prendre la place", "Занять место"],
  waitForHost: [
    "The host is setting the table up.",
    "L’hôte prépare la table.",
    "Хозяин готовит стол.",
  ],
  tableFull: [
    "No seat is free for you. Ask for one, and the host will see that you are waiting.",
    "Aucune place n’est libre pour vous. Demandez-en une : l’hôte verra que vous attendez.",
    "Свободного места для вас нет. Попросите место, и хозяин увидит, что вы ждёте.",
  ],
  askForSeat: ["Ask for a seat", "Demander une place", "Попросить место"],
  hostSeesYou: [
    "The host sees that you are waiting for a seat.",
    "L’hôte voit que vous attendez une place.",
    "Хозяин видит, что вы ждёте места.",
  ],
  hostEndedGame: [
    "The host has ended the game.",
    "L’hôte a arrêté la partie.",
    "Хозяин остановил игру.",
  ],
  youKeepYourSeat: [
    "You are still at the table.",
    "Vous restez à la table.",
    "Вы остаётесь за столом.",
  ],
  waitingNames: [
    "Waiting for a seat: {names}",
    "En attente d’une place : {names}",
    "Ждут места: {names}",
  ],
  chooseThem: [
    "To seat them, choose them as opponents.",
    "Choisissez-les comme adversaires.",
    "Выберите их в списках соперников.",
  ],
  waitsForSeat: ["waits for a seat", "attend une place", "ждёт места"],
  inPlaceOf: ["In place of {name}", "À la place de {name}", "Вместо: {name}"],
  seatInNextGame: [
    "You can give them a seat under New game.",
    "Vous pourrez lui donner une place dans Nouvelle partie.",
    "Место можно дать в разделе «Новая игра».",
  ],
  nextGameDealt: [
    "The next game has been dealt.",
    "La partie suivante est distribuée.",
    "Следующая игра уже сдана.",
  ],

  // Devices that ask to be the host.
  hostsCode: ["The host’s code", "Le code de l’hôte", "Код хозяина"],
  deviceN: ["Device {n}", "Appareil {n}", "Устройство {n}"],
  hostMustAgree: [
    "This is the host’s code. If you are the host, agree to this number on the device where you already have the table. If you have lost that device, start the server again and open its new code.",
    "C’est le code de l’hôte. Si vous êtes l’hôte, acceptez ce numéro sur l’appareil où la table est déjà ouverte. Si vous l’avez perdu, relancez le serveur et ouvrez son nouveau code.",
    "Это код хозяина. Если хозяин — вы, подтвердите этот номер на устройстве, где стол уже открыт. Если оно потеряно, перезапустите сервер и откройте его новый код.",
  ],
  joinAsFriend: ["Join as a friend", "Rejoindre en invité", "Войти как гость"],
  asksToHost: [
    "{device} asks to be host.",
    "{device} demande à être l’hôte.",
    "{device} просит права хозяина.",
  ],
  isHostToo: [
    "{device} is host too.",
    "{device} est aussi l’hôte.",
    "{device} тоже имеет права хозяина.",
  ],
  agree: ["Agree", "Accepter", "Разрешить"],
  refuse: ["Refuse", "Refuser", "Отказать"],
  takeBack: ["Take it back", "Retirer ce droit", "Отозвать права"],
  agreeNote: [
    "It will see your cards and run the table. Agree only if your own phone shows {n}.",
    "Il verra vos cartes et tiendra la table. N’acceptez que si votre téléphone affiche {n}.",
    "Оно увидит ваши карты и сможет вести стол. Разрешайте, только если на вашем телефоне номер {n}.",
  ],
  crowdedOut: [
    "This page has stopped, as the table is open in too many others.",
    "Cette page s’est arrêtée, car la table est ouverte dans trop d’autres.",
    "Эта страница остановлена: стол открыт в слишком многих окнах.",
  ],
  useThisPage: ["Use this one", "Reprendre ici", "Играть здесь"],

  // The host's list of seats, and the invitation.
  seats: ["Seats", "Places", "Места"],
  seatN: ["Seat {n}", "Place {n}", "Место {n}"],
  free: ["free", "libre", "свободно"],
  here: ["here", "à table", "за столом"],
  offline: ["offline", "hors ligne", "не в сети"],
  botPlays: ["a bot plays", "un bot joue", "играет бот"],
  botPlaysForYou: [
    "A bot plays for you, until the host gives the seat back.",
    "Un bot joue pour vous, jusqu’à ce que l’hôte vous rende la place.",
    "За вас играет бот, пока хозяин не вернёт вам место.",
  ],
  waitingFor: ["Waiting for {name}", "On attend {name}", "Ждём: {name}"],
  standIn: ["Let a bot play", "Faire jouer un bot", "Посадить бота"],
  giveBack: ["Give it back", "Rendre la place", "Вернуть место"],
  freeSeat: ["Free the seat", "Libérer la place", "Освободить"],
  freeSeatNote: [
    "Their phone loses the seat. A phone that gives the same name can then take it, cards and all.",
    "Son téléphone perd la place. Un téléphone qui donne le même nom peut alors la prendre, avec ses cartes.",
    "Прежний телефон потеряет место. Его вместе с картами сможет занять тот, кто введёт то же имя.",
  ],
  qrCode: ["The table’s QR code", "Le code QR de la table", "QR-код стола"],
  scanThis: [
    "Friends on this network scan this code, or open:",
    "Les amis sur ce réseau scannent ce code, ou ouvrent :",
    "Друзья в этой сети сканируют код или открывают:",
  ],
  needsLan: [
    "Start the server with --lan to let friends in.",
    "Lancez le serveur avec --lan pour faire entrer vos amis.",
    "Чтобы впустить друзей, запустите сервер с --lan.",
  ],
});
