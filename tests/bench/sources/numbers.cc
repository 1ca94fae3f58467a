// Spells a number in French with ICU, whose data is linked in.
#include <iostream>
#include <unicode/rbnf.h>

int main()
{
    UErrorCode status = U_ZERO_ERROR;
    const icu::RuleBasedNumberFormat speller(icu::URBNF_SPELLOUT, icu::Locale::getFrench(), status);
    icu::UnicodeString words;
    std::string text;
    std::cout << speller.format(42, words).toUTF8String(text) << '\n';
    return U_FAILURE(status);
}
